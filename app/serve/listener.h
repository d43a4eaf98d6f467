// cpp-httplib's server, on connections that suit WebSockets. A part of server.cpp, in a header so
// that the library is compiled once for both.
#pragma once

#include <httplib.h>

#include <condition_variable>
#include <mutex>
#include <set>

namespace texelscope::serve {

/// The library's WebSockets take a short read or write for a whole one, and its own stream makes
/// both when a line is slow. This one makes neither.
class WholeStream : public httplib::Stream {
 public:
  explicit WholeStream(int socket) : socket_(socket) {}

  ssize_t read(char* to, std::size_t size) override {
    return repeat(size, [&](std::size_t done) { return recv(socket_, to + done, size - done, 0); });
  }
  ssize_t write(const char* from, std::size_t size) override {
    const ssize_t sent = repeat(size, [&](std::size_t done) {
      return send(socket_, from + done, size - done, MSG_NOSIGNAL);
    });
    return std::cmp_equal(sent, size) ? sent : -1;
  }
  /// Called when a connection becomes a WebSocket, which may then be idle or slow for any time.
  void set_read_timeout(time_t /*seconds*/, time_t /*microseconds*/) override {
    const timeval never{};
    for (const int timeout : {SO_RCVTIMEO, SO_SNDTIMEO}) {
      setsockopt(socket_, SOL_SOCKET, timeout, &never, sizeof never);
    }
  }

  // The calls above do their own waiting, and nobody asks for the rest.
  bool is_readable() const override { return true; }
  bool wait_readable() const override { return true; }
  bool wait_writable() const override { return true; }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  int socket() const override { return socket_; }
  time_t duration() const override { return 0; }

 private:
  template <class Step>
  static ssize_t repeat(std::size_t size, Step step) {
    std::size_t done = 0;
    while (done < size) {
      const ssize_t count = step(done);
      if (count == 0) break;
      if (count < 0 && errno != EINTR) return -1;
      done += std::max<ssize_t>(count, 0);
    }
    return static_cast<ssize_t>(done);
  }

  int socket_;
};

/// Answers one request a connection.
class Listener : public httplib::Server {
 public:
  /// After `stop`, which would otherwise wait for them: gives connections a moment to end, and then
  /// cuts them.
  void hang_up() {
    std::unique_lock lock(mutex_);
    closed_.wait_for(lock, std::chrono::seconds(1), [&] { return sockets_.empty(); });
    hung_up_ = true;
    for (const int socket : sockets_) shutdown(socket, SHUT_RDWR);
  }

 private:
  bool process_and_close_socket(int socket) override {
    std::unique_lock lock(mutex_);
    if (!hung_up_) {
      sockets_.insert(socket);
      lock.unlock();
      WholeStream stream(socket);
      bool closed = false;
      process_request(stream, {}, 0, {}, 0, true, closed, nullptr);
      lock.lock();
      sockets_.erase(socket);
      closed_.notify_all();
    }
    return close(socket) == 0;
  }

  std::mutex mutex_;
  std::condition_variable closed_;
  std::set<int> sockets_;
  bool hung_up_ = false;
};

}  // namespace texelscope::serve
