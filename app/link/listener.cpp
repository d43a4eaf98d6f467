#include "app/link/listener.h"

#include <fmt/format.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/stat.h>

#include <atomic>
#include <filesystem>
#include <list>

#include "engine/core/diagnostic.h"

namespace texelscope::link {
namespace {

constexpr std::size_t most_connections = 256;

class Visit {
 public:
  Visit(Descriptor socket, const Listener::Handler& handler)
      : socket_(std::move(socket)), thread_([this, &handler] {
          Connection connection(socket_.get());
          handler(connection);
          hang_up();
          ended_ = true;
        }) {}
  ~Visit() { hang_up(); }

  bool ended() const { return ended_; }

 private:
  void hang_up() { shutdown(socket_.get(), SHUT_RDWR); }

  Descriptor socket_;
  std::atomic<bool> ended_ = false;
  std::jthread thread_;
};

template <class Address>
bool listen_at(const Descriptor& socket, const Address& address) {
  return bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
         listen(socket.get(), SOMAXCONN) == 0;
}

}  // namespace

Listener::Listener(const std::string& path, Handler handler)
    : handler_(std::move(handler)),
      socket_(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) {
  const auto refuse = [&](std::string_view why) {
    throw Error(fmt::format("cannot listen at {}: {}", path, why),
                "give this viewer and its senders another path in TEXELSCOPE_SOCKET");
  };
  sockaddr_un address{.sun_family = AF_UNIX};
  if (!wire::set_text(address.sun_path, path)) refuse("the path is too long for a socket");
  if (connect_to(path)) refuse("another viewer is there");
  std::error_code absent;
  if (errno == ECONNREFUSED && std::filesystem::is_socket(path, absent)) unlink(path.c_str());
  fchmod(socket_.get(), S_IRUSR | S_IWUSR);  // the file is made with the socket's mode
  if (!listen_at(socket_, address)) refuse(std::strerror(errno));
  path_ = std::filesystem::absolute(path);
  start();
}

Listener::Listener(int port, Handler handler)
    : handler_(std::move(handler)),
      socket_(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) {
  const int yes = 1;
  setsockopt(socket_.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  sockaddr_in address{.sin_family = AF_INET,
                      .sin_port = htons(static_cast<std::uint16_t>(port)),
                      .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (!listen_at(socket_, address)) {
    throw Error(fmt::format("cannot listen on port {}: {}", port, std::strerror(errno)),
                "close the program that has it, or choose another");
  }
  socklen_t size = sizeof address;
  getsockname(socket_.get(), reinterpret_cast<sockaddr*>(&address), &size);
  port_ = ntohs(address.sin_port);
  start();
}

Listener::~Listener() {
  if (!path_.empty()) unlink(path_.c_str());
}

void Listener::start() { thread_ = std::jthread(std::bind_front(&Listener::accept_all, this)); }

void Listener::accept_all(const std::stop_token& stop) {
  const Descriptor bell(eventfd(0, EFD_CLOEXEC));
  const std::stop_callback ring(stop, [&] { eventfd_write(bell.get(), 1); });
  std::list<Visit> visits;
  while (!stop.stop_requested()) {
    pollfd news[] = {{.fd = socket_.get(), .events = POLLIN}, {.fd = bell.get(), .events = POLLIN}};
    // A visit keeps its socket, and what is queued in it, until it is cleared away.
    poll(news, 2, visits.empty() ? -1 : 1000);
    visits.remove_if([](const Visit& visit) { return visit.ended(); });
    Descriptor socket(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (!socket && errno != EAGAIN) poll(news + 1, 1, 100);  // out of descriptors, for now
    if (!socket || visits.size() >= most_connections) continue;
    if (path_.empty() || is_trusted(socket.get())) visits.emplace_back(std::move(socket), handler_);
  }
}

}  // namespace texelscope::link
