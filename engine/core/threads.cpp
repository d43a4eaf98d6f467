// The threads are our own because the engine lives in other people's processes: a library's pool
// would not survive their forks, would tie a wheel to its C++ runtime, and is opaque to TSan.
#include "engine/core/threads.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace texelscope {
namespace {

class Workers {
 public:
  struct Job {
    const std::function<void(std::int64_t, std::int64_t)>& work;
    std::int64_t count;
    std::int64_t next = 0;
    int running = 0;  // ranges
    std::exception_ptr failure = {};
    std::condition_variable finished = {};
  };

  Workers() {
    for (int i = 1; i < thread_count(); ++i) std::thread(&Workers::serve, this).detach();
  }

  /// A fork copies the locks that the threads held, and not the threads.
  bool are_here() const { return getpid() == process_; }

  void finish(Job& job) {
    std::unique_lock lock(mutex_);
    open_.push_back(&job);
    for (auto i = std::min<std::int64_t>(job.count, thread_count()); i > 1; --i)
      offered_.notify_one();
    while (job.next < job.count) run_range(job, lock);
    job.finished.wait(lock, [&] { return job.running == 0; });
  }

 private:
  void serve() {
    std::unique_lock lock(mutex_);
    while (true) {
      offered_.wait(lock, [&] { return !open_.empty(); });
      run_range(*open_.back(), lock);
    }
  }

  // Ranges shrink as the job nears its end, so that the threads finish together.
  void run_range(Job& job, std::unique_lock<std::mutex>& lock) {
    const auto begin = job.next;
    const auto end = job.next +=
        std::max<std::int64_t>(1, (job.count - begin) / (4 * thread_count()));
    if (end == job.count) std::erase(open_, &job);
    ++job.running;
    lock.unlock();
    std::exception_ptr failure;
    try {
      job.work(begin, end);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    if (failure && !job.failure) {
      job.failure = std::move(failure);
      job.next = job.count;
      std::erase(open_, &job);
    }
    if (--job.running == 0) job.finished.notify_one();
  }

  pid_t process_ = getpid();
  std::mutex mutex_;
  std::condition_variable offered_;
  std::vector<Job*> open_;  // those with ranges left
};

Workers& workers() {
  static Workers* const all = std::make_unique<Workers>().release();  // they run until the exit
  return *all;
}

}  // namespace

int thread_count() {
  static const int count = [] {
    const char* wanted = std::getenv("TEXELSCOPE_THREADS");
    const auto number = wanted ? std::strtol(wanted, nullptr, 10) : 0;
    if (number > 0) return static_cast<int>(std::min<long>(number, CPU_SETSIZE));
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : CPU_SETSIZE / 8;
  }();
  return count;
}

void share_out(std::int64_t count, const std::function<void(std::int64_t, std::int64_t)>& work) {
  if (count <= 0) return;
  if (count == 1 || !workers().are_here()) return work(0, count);
  Workers::Job job{work, count};
  workers().finish(job);
  if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace texelscope
