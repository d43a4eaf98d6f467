// oneTBB's threads, except in a forked process.
#include "engine/cpu/threads.h"

#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <unistd.h>

namespace texelscope::cpu {
namespace {

// A fork copies the locks that oneTBB's threads held, and not the threads.
bool has_own_threads() {
  static const pid_t first_user = getpid();
  return getpid() == first_user;
}

}  // namespace

int thread_count() { return tbb::info::default_concurrency(); }

void share_out(std::int64_t count, const std::function<void(std::int64_t, std::int64_t)>& work) {
  if (count == 1 || !has_own_threads()) return work(0, count);
  // While it waits, this thread must not take up its caller's other tasks, which may need its
  // locks.
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(tbb::blocked_range<std::int64_t>(0, count),
                      [&](const auto& range) { work(range.begin(), range.end()); });
  });
}

}  // namespace texelscope::cpu
