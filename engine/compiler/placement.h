// Where the elements of a caller's tensor are, as far as kernels depend on it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/core/tensor.h"

namespace texelscope::compiler {

/// The most that kernels move at once, in bytes. The engine's own memory is aligned to it.
inline constexpr int widest_access = 16;

struct Placement {
  Shape strides;                  // in bytes, and 0 along an axis of one; empty if it is dense
  int alignment = widest_access;  // of its lowest address
  bool operator==(const Placement&) const = default;
};

/// What a plan is made for. Whatever is left out is dense and aligned.
struct Placements {
  std::map<std::string, Placement> inputs;  // by name
  std::vector<Placement> outputs;           // by root
  bool operator==(const Placements&) const = default;
};

Placement placement_of(const Tensor& tensor);

}  // namespace texelscope::compiler
