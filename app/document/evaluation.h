// The thread that loads, checks, compiles and runs the script.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "app/document/request.h"

namespace texelscope::document {

class Evaluation {
 public:
  /// `wake` is called from the thread when `take` has something new.
  Evaluation(Screen& screen, std::function<void()> wake);
  ~Evaluation();

  /// Replaces a waiting request and cancels the one in hand, except that a frame of a movement or
  /// of a live array is finished: were each cancelled by the next, a slow script would show none.
  void submit(Request request);
  /// The latest result, if it has changed.
  std::optional<Result> take();
  /// Returns when request `id` is answered, or after `limit`.
  void await(std::uint64_t id, std::chrono::microseconds limit);
  /// What it is doing, such as "Compiling"; empty when it has nothing left to do or to give.
  std::string activity() const;

 private:
  class Worker;
  void run(Screen& screen, const std::stop_token& stop);

  std::function<void()> wake_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::optional<Request> waiting_;
  std::stop_source in_hand_;
  bool finishing_frame_ = false;
  std::optional<Result> fresh_;
  std::uint64_t answered_ = 0;
  std::string activity_;
  std::jthread thread_;
};

}  // namespace texelscope::document
