// The web server: the page, its WebSocket, uploads and downloads.
#pragma once

#include "app/serve/mail.h"

namespace texelscope::serve {

/// It runs on threads of its own.
class Server {
 public:
  /// Port 0 is any that is free. Each upload goes to a new folder in `uploads`. Throws Error.
  Server(int port, std::filesystem::path uploads, Mailbox<News>& news);
  ~Server();

  int port() const;
  /// The page's, with the token.
  std::string url() const;
  /// Lets the page download `file`, from the path that this returns.
  std::string offer(const std::filesystem::path& file);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace texelscope::serve
