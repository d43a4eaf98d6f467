#include "app/serve/server.h"

#include <fmt/format.h>

#include <cstring>
#include <thread>

#include "app/serve/access.h"
#include "app/serve/listener.h"
#include "app/serve/upload.h"
#include "engine/core/diagnostic.h"
#include "engine/core/embedded.h"

namespace texelscope {
std::span<const EmbeddedFile> page_files();
}

namespace texelscope::serve {

namespace fs = std::filesystem;

class Server::State {
 public:
  State(int wanted_port, fs::path uploads, Mailbox<News>& news)
      : uploads_(std::move(uploads)), news_(news) {
    configure();
    add_page();
    listener_.WebSocket("/socket", [this](auto&, auto& socket) { converse(socket); });
    listener_.Post("/upload", httplib::Server::HandlerWithContentReader(
                                  std::bind_front(&State::receive, this)));
    listener_.Get("/download/:key", std::bind_front(&State::deliver, this));
    bind(wanted_port);
    thread_ = std::jthread([this] { listener_.listen_after_bind(); });
    listener_.wait_until_ready();
  }

  ~State() {
    listener_.stop();
    listener_.hang_up();
  }

  std::string offer(const fs::path& file) {
    const std::scoped_lock lock(mutex_);
    const std::string key = std::to_string(offers_.size());
    offers_[key] = file;
    return "download/" + key;
  }

  const std::string token = make_token();
  int port = 0;

 private:
  void configure() {
    // The library's default would let a second server share the port.
    listener_.set_socket_options(
        [](int socket) { httplib::set_socket_opt(socket, SOL_SOCKET, SO_REUSEADDR, 1); });
    listener_.set_tcp_nodelay(true);
    listener_.set_websocket_ping_interval(0);
    listener_.set_read_timeout(60);
    listener_.set_write_timeout(60);
    listener_.set_payload_max_length(SIZE_MAX);  // uploads go straight to the disk
    listener_.set_default_headers(
        {{"Content-Security-Policy",
          "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
          "img-src 'self'; base-uri 'none'; form-action 'none'"},
         {"Cache-Control", "no-store"},
         {"Referrer-Policy", "same-origin"},
         {"X-Content-Type-Options", "nosniff"}});
    listener_.set_pre_routing_handler(
        [this](const httplib::Request& request, httplib::Response& response) {
          const auto refusal =
              check_access({request.get_param_value("token"), request.get_header_value("Host"),
                            request.get_header_value("Origin")},
                           token);
          if (!refusal) return httplib::Server::HandlerResponse::Unhandled;
          response.status = refusal->status;
          // The library would send a WebSocket's refusal without its length.
          if (!request.has_header("Upgrade"))
            response.set_content(std::string(refusal->reason), "text/plain");
          return httplib::Server::HandlerResponse::Handled;
        });
  }

  void bind(int wanted) {
    constexpr const char* loopback = "127.0.0.1";
    port = wanted == 0                                ? listener_.bind_to_any_port(loopback)
           : listener_.bind_to_port(loopback, wanted) ? wanted
                                                      : -1;
    if (port >= 0) return;
    throw Error(fmt::format("cannot listen on {}:{}: {}", loopback, wanted, std::strerror(errno)),
                "choose another --port, or leave it out for any free one");
  }

  /// Its files name each other with the token, where they say TOKEN.
  void add_page() {
    const std::map<fs::path, std::string> types = {{".html", "text/html"},
                                                   {".js", "text/javascript"},
                                                   {".css", "text/css"},
                                                   {".svg", "image/svg+xml"}};
    for (const EmbeddedFile& file : page_files()) {
      const std::string text =
          std::regex_replace(std::string(file.bytes), std::regex("=TOKEN"), "=" + token);
      const std::string type = types.at(fs::path(file.name).extension()) + "; charset=utf-8";
      listener_.Get(file.name == "index.html" ? "/" : fmt::format("/{}", file.name),
                    [text, type](auto&, auto& response) { response.set_content(text, type); });
    }
  }

  void converse(httplib::ws::WebSocket& socket) {
    const Page page = std::make_shared<Page::element_type>();
    const std::jthread writer([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        for (const auto& [bytes, binary] : page->take(INFINITY, stop)) {
          binary ? socket.send(bytes.data(), bytes.size()) : socket.send(bytes);
        }
      }
    });
    news_.post(Opened{page});
    for (std::string message; socket.read(message) != httplib::ws::Fail;) {
      news_.post(Said{page, message});
    }
    news_.post(Closed{page});
  }

  void receive(const httplib::Request& request, httplib::Response& response,
               const httplib::ContentReader& read) try {
    if (!request.is_multipart_form_data()) throw Error("an upload is a multipart form");
    Upload upload(uploads_);
    const bool whole = read(
        [&](const httplib::FormData& part) {
          upload.begin(part.filename);
          return true;
        },
        [&](const char* bytes, std::size_t size) {
          upload.add({bytes, size});
          return true;
        });
    if (!whole) throw Error("the upload was cut off");
    news_.post(Uploaded{upload.finish()});
  } catch (const std::exception& error) {
    response.status = httplib::BadRequest_400;
    response.set_content(error.what(), "text/plain");
  }

  void deliver(const httplib::Request& request, httplib::Response& response) {
    const std::scoped_lock lock(mutex_);
    const auto found = offers_.find(request.path_params.at("key"));
    if (found == offers_.end()) {
      response.status = httplib::NotFound_404;
      return;
    }
    const std::string name = httplib::encode_uri_component(found->second.filename());
    response.set_header(
        "Content-Disposition",
        "attachment; filename*=UTF-8''" + std::regex_replace(name, std::regex("'"), "%27"));
    response.set_file_content(found->second, "application/octet-stream");
  }

  fs::path uploads_;
  Mailbox<News>& news_;
  std::mutex mutex_;
  std::map<std::string, fs::path> offers_;
  Listener listener_;
  std::jthread thread_;
};

Server::Server(int port, fs::path uploads, Mailbox<News>& news)
    : state_(std::make_unique<State>(port, std::move(uploads), news)) {}

Server::~Server() = default;

int Server::port() const { return state_->port; }

std::string Server::url() const {
  return fmt::format("http://127.0.0.1:{}/?token={}", port(), state_->token);
}

std::string Server::offer(const fs::path& file) { return state_->offer(file); }

}  // namespace texelscope::serve
