// Sockets that take connections, and a thread for each connection.
#pragma once

#include <functional>
#include <string>
#include <thread>

#include "app/link/connection.h"

namespace texelscope::link {

class Listener {
 public:
  /// Runs on the connection's own thread, and must return once the connection has ended.
  using Handler = std::function<void(Connection&)>;

  /// At a path, for this user alone. It takes over a socket that nobody listens at. Throws Error.
  Listener(const std::string& path, Handler handler);
  /// On the loopback address. Port 0 is any that is free. Throws Error.
  Listener(int port, Handler handler);
  /// Ends every connection, and waits for their handlers.
  ~Listener();

  int port() const { return port_; }

 private:
  void start();
  void accept_all(const std::stop_token& stop);

  Handler handler_;
  std::string path_;
  int port_ = 0;
  Descriptor socket_;
  std::jthread thread_;
};

}  // namespace texelscope::link
