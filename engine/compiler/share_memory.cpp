// After its last reader, a buffer's memory goes to the next buffer of the same size.
#include "engine/compiler/share_memory.h"

#include <algorithm>
#include <map>

namespace texelscope::compiler {
namespace {

// Below this, intermediates keep their own memory, so that an unchanged kernel can be skipped.
constexpr double sharing_threshold = 1 << 30;

}  // namespace

void share_memory(Plan& plan) {
  std::vector<bool> scratch(plan.buffers.size());
  double total = 0;
  for (std::size_t i = 0; i < scratch.size(); ++i) {
    scratch[i] = !plan.buffers[i].source && !std::ranges::contains(plan.outputs, i);
    if (scratch[i]) total += static_cast<double>(plan.buffers[i].bytes());
  }
  if (total < sharing_threshold) return;
  std::vector<std::size_t> last_read(plan.buffers.size());
  for (std::size_t k = 0; k < plan.kernels.size(); ++k) {
    for (const int buffer : plan.kernels[k].reads) last_read[buffer] = k;
  }
  std::multimap<std::size_t, int> free;
  std::vector<bool> begun(plan.buffers.size());  // several kernels may write one
  for (std::size_t k = 0; k < plan.kernels.size(); ++k) {
    for (const auto& result : plan.kernels[k].results) {
      Buffer& buffer = plan.buffers[result.buffer];
      const auto fitting = free.find(buffer.bytes());
      if (scratch[result.buffer] && !begun[result.buffer] && fitting != free.end())
        buffer.shares = free.extract(fitting).mapped();
      begun[result.buffer] = true;
    }
    for (const int buffer : plan.kernels[k].reads) {
      if (scratch[buffer] && last_read[buffer] == k)
        free.emplace(plan.buffers[buffer].bytes(), buffer);
    }
  }
}

}  // namespace texelscope::compiler
