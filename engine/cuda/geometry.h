// How a kernel's loops are spread over threads. It depends on sizes alone, not on the device, so a
// reduction has the same bits everywhere.
#pragma once

#include "engine/compiler/plan.h"

namespace texelscope::cuda {

struct Geometry {
  std::array<unsigned, 3> grid = {1, 1, 1};
  std::array<unsigned, 3> block = {1, 1, 1};
  int width = 1;  // adjacent columns that a thread takes, so that it moves 16 bytes at a time
  /// A reduction writes this many partial results for each element. If there are several, a second
  /// kernel combines them, with `finish_blocks` blocks of `finish_threads`.
  int parts = 1;
  unsigned finish_blocks = 0;
};

inline constexpr unsigned block_threads = 256;
inline constexpr unsigned finish_threads = 256;

Geometry choose_geometry(const compiler::Kernel& kernel, std::span<const compiler::Buffer> buffers);

}  // namespace texelscope::cuda
