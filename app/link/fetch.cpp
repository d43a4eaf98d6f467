#include "app/link/fetch.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <mutex>
#include <variant>

#include "app/link/connection.h"
#include "app/link/frame.h"

namespace texelscope::link {
namespace {

/// The array, or why the viewer does not give it. Throws Error if it does not answer properly.
std::variant<LiveArray, Diagnostic> ask_for(Connection& viewer, const std::string& name) {
  const wire::Hello hello = introduction();
  wire::Message request{.verb = wire::Verb::fetch};
  if (!wire::set_text(request.name, name) || name.contains('\0'))
    return Diagnostic{"no live array has such a name", "a name is text of up to 240 bytes"};
  viewer.write(&hello, sizeof hello);
  viewer.write(&request, sizeof request);

  const auto reply = viewer.read<wire::Reply>();
  if (reply.length > wire::longest_reply) throw Error("it does not speak the link's protocol");
  std::string text(reply.length, '\0');
  viewer.read(text.data(), text.size());
  if (reply.answer != wire::Answer::found) {
    const std::size_t end = text.find('\n');
    return Diagnostic{text.substr(0, end), end == std::string::npos ? "" : text.substr(end + 1)};
  }
  const auto about = viewer.read<wire::Message>();
  const Tensor tensor(requirements_of(about));
  viewer.read(tensor.data(), tensor.bytes());
  return frame_of(about, tensor).array;
}

LiveArray fetch(const std::string& path, const std::string& name) {
  const Descriptor socket = connect_to(path);
  if (!socket) {
    throw Error(fmt::format("a live array comes from a running viewer, and none is at {}", path),
                "start `texelscope` or `texelscope serve`, or give a file with -i NAME=PATH");
  }
  const timeval patience{.tv_sec = 20};
  fcntl(socket.get(), F_SETFL, 0);
  setsockopt(socket.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  Connection viewer(socket.get());
  std::variant<LiveArray, Diagnostic> answer;
  try {
    answer = ask_for(viewer, name);
  } catch (const Error& error) {
    throw Error(fmt::format("cannot fetch from the viewer at {}: {}", path, error.what()));
  }
  if (auto* refusal = std::get_if<Diagnostic>(&answer)) throw Error(std::move(*refusal));
  return std::get<LiveArray>(std::move(answer));
}

}  // namespace

LiveSource from_viewer(std::string socket) {
  struct Fetched {
    std::mutex mutex;
    std::map<std::string, LiveArray> arrays;
  };
  return [path = socket.empty() ? socket_path() : std::move(socket),
          fetched = std::make_shared<Fetched>()](const std::string& name) {
    const std::scoped_lock lock(fetched->mutex);
    if (!fetched->arrays.contains(name)) fetched->arrays.emplace(name, fetch(path, name));
    return fetched->arrays.at(name);
  };
}

}  // namespace texelscope::link
