// Spreading work over the cores.
#pragma once

#include <cstdint>
#include <functional>

namespace texelscope::cpu {

/// Starts none.
int thread_count();

/// Calls `work` on ranges that together cover 0...count. One item needs no other thread.
void share_out(std::int64_t count,
               const std::function<void(std::int64_t begin, std::int64_t end)>& work);

}  // namespace texelscope::cpu
