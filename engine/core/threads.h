// Spreading work over the cores.
#pragma once

#include <cstdint>
#include <functional>

namespace texelscope {

/// $TEXELSCOPE_THREADS, or else the cores that this process may use. It starts none.
int thread_count();

/// Calls `work` on ranges that together cover 0...count, on this thread and any that are idle, and
/// throws what it threw first. While it waits, this thread takes up nobody else's work.
void share_out(std::int64_t count,
               const std::function<void(std::int64_t begin, std::int64_t end)>& work);

/// The same, an index at a time.
template <class Count, class Work>
void parallel_for(Count count, const Work& work) {
  share_out(static_cast<std::int64_t>(count), [&](std::int64_t begin, std::int64_t end) {
    for (auto i = static_cast<Count>(begin); i < static_cast<Count>(end); ++i) work(i);
  });
}

}  // namespace texelscope
