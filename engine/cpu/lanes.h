// Running a sampler of kernels/ on each lane of a block.
#pragma once

#include "engine/cpu/block.h"
#include "kernels/source.h"

namespace texelscope::cpu {

/// Stores `function(source, at, lane)` for each lane.
template <class T, class Value, class Coord, class Function>
[[gnu::always_inline]] inline void sample_lanes(const SampleBlock& block, int lanes,
                                                Function function) {
  kernels::Source<T, kernels::int64, Value, 4> source{
      .texture = typed<T>(block.texture), .border = {}, .channels = block.channels};
  const T* const data = source.texture.data;
  kernels::Vec<Coord, 3> at{};
  for (int i = 0; i < lanes; ++i) {
    source.texture.data = data + (block.index_type == DType::int64
                                      ? static_cast<const std::int64_t*>(block.origin)[i]
                                      : static_cast<const std::int32_t*>(block.origin)[i]);
    for (int c = 0; c < block.channels; ++c)
      source.border[c] = static_cast<const Value*>(block.border[c])[i];
    for (int axis = 0; axis < block.sampler.dimensions; ++axis)
      at[axis] = static_cast<const Coord*>(block.coordinates[axis])[i];
    const auto result = function(source, at, i);
    for (int c = 0; c < block.channels; ++c) static_cast<Value*>(block.out[c])[i] = result[c];
  }
}

}  // namespace texelscope::cpu
