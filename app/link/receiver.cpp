#include "app/link/receiver.h"

#include <fmt/format.h>

#include <condition_variable>

#include "engine/io/load.h"

namespace texelscope::link {
namespace {

Asset read_for_tev(const std::filesystem::path& path) {
  // A pipe or a device might never end.
  if (std::error_code error; !std::filesystem::is_regular_file(path, error))
    throw Error(fmt::format("cannot read {:.240}: there is no such file", path.string()));
  return io::load(path);
}

}  // namespace

Receiver::Receiver(const Options& options, std::function<void()> wake,
                   std::function<int()> cuda_device)
    : board_(options.memory.value_or(std::min(std::size_t{4} << 30, host_memory() / 4)),
             std::move(wake)),
      tev_images_(board_, read_for_tev) {
  if (cuda_device) gpu_.emplace(std::move(cuda_device));
  if (options.tev_port) {
    tev_listener_.emplace(*options.tev_port,
                          [this](Connection& connection) { tev_images_.receive(connection); });
  }
  const std::string path = options.socket.empty() ? socket_path() : options.socket;
  if (try_to_listen(path)) return;
  retrying_ = std::jthread([this, path](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any timer;
    do {
      timer.wait_for(lock, stop, std::chrono::seconds(1), [] { return false; });
    } while (!stop.stop_requested() && !try_to_listen(path));
    board_.wake();
  });
}

bool Receiver::try_to_listen(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  try {
    listener_.emplace(path, [this](Connection& connection) {
      receive(connection, board_, gpu_ ? gpu_->reader().get() : nullptr);
    });
    obstacle_.reset();
  } catch (const Error& error) {
    obstacle_ = error.diagnostic();
  }
  return !obstacle_;
}

std::optional<Diagnostic> Receiver::obstacle() const {
  const std::scoped_lock lock(mutex_);
  return obstacle_;
}

}  // namespace texelscope::link
