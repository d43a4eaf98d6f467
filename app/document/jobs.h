// Work that the UI thread starts and never waits for.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

namespace texelscope::document {

/// What running work sees of itself.
struct Job {
  std::stop_token stop;
  std::atomic<float> progress = -1;  // 0...1, if it knows

  /// Throws Cancelled if it has been.
  void check() const;
  /// Returns early once cancelled.
  void pause(std::chrono::milliseconds time) const;
};

/// Runs on the UI thread when the work has ended, unless it was cancelled. May be empty.
using Finish = std::function<void()>;
/// Runs on a thread of its own, so it captures by value whatever the UI thread may change.
using Work = std::function<Finish(Job&)>;

/// Call its functions from the UI thread.
class Jobs {
 public:
  /// `wake` is called from any thread when `poll` has something to do; `fail` is told, in `poll`,
  /// what a job threw.
  Jobs(std::function<void()> wake, std::function<void(const std::string&)> fail);
  ~Jobs();

  /// Cancels the job with the same `key`, and starts when that has ended. The status bar shows
  /// `label`, unless it is empty.
  void start(const std::string& key, std::string label, Work work);
  void cancel(const std::string& key);
  /// Cancels every job, and returns when all have ended: for shutting down.
  void stop_all();
  bool running(const std::string& key) const { return entries_.contains(key); }
  bool idle() const { return entries_.empty(); }
  void poll();

  struct Progress {
    std::string label;
    float fraction;
  };
  std::vector<Progress> progress() const;

 private:
  struct Entry;
  void launch(const std::string& key, std::string label, Work work);

  std::function<void()> wake_;
  std::function<void(const std::string&)> fail_;
  std::map<std::string, std::unique_ptr<Entry>> entries_;
};

}  // namespace texelscope::document
