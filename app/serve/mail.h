// What passes between the server's threads and the viewer's. Neither ever waits for the other.
#pragma once

#include <chrono>
#include <cmath>
#include <condition_variable>
#include <filesystem>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace texelscope::serve {

/// Any thread posts, and one takes.
template <class Letter>
class Mailbox {
 public:
  void post(Letter letter) {
    const std::scoped_lock lock(mutex_);
    letters_.push_back(std::move(letter));
    posted_.notify_one();
  }

  /// All that there are, once there is one. None after `seconds`, or when stopped.
  std::vector<Letter> take(double seconds, const std::stop_token& stop = {}) {
    std::unique_lock lock(mutex_);
    const auto any = [&] { return !letters_.empty(); };
    if (std::isinf(seconds)) {
      posted_.wait(lock, stop, any);
    } else {
      posted_.wait_for(lock, stop, std::chrono::duration<double>(seconds), any);
    }
    return std::exchange(letters_, {});
  }

 private:
  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::vector<Letter> letters_;
};

struct Outgoing {
  std::string bytes;
  bool binary = false;
};

/// A browser's tab, which is sent whatever is posted here.
using Page = std::shared_ptr<Mailbox<Outgoing>>;

struct Opened {
  Page page;
};
struct Closed {
  Page page;
};
struct Said {
  Page page;
  std::string message;
};
struct Uploaded {
  std::vector<std::filesystem::path> files;
};
/// The viewer's background work has something to show.
struct Woken {};

using News = std::variant<Opened, Closed, Said, Uploaded, Woken>;

}  // namespace texelscope::serve
