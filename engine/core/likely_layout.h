// Recognising PyTorch's images by their shape. It is a guess, so it decides only how one is first
// shown.
#pragma once

#include "engine/core/shape.h"

namespace texelscope {

/// "CHW" or "NCHW" for a shape that looks so, else none.
inline Layout likely_layout(const Shape& shape) {
  const std::size_t rank = shape.size();
  if (rank < 3 || rank > 4 || shape.back() <= 4) return {};
  const std::int64_t channels = shape[rank - 3];
  if (channels != 1 && channels != 3 && channels != 4) return {};
  return rank == 3 ? "CHW" : "NCHW";
}

}  // namespace texelscope
