// Who reads each instruction's value: what an interpreter needs to give out registers.
#pragma once

#include <array>
#include <vector>

#include "engine/compiler/plan.h"

namespace texelscope::compiler {

struct Uses {
  /// The last instruction that reads it. A result counts as one past the last instruction.
  ValueId last = -1;
  /// Of a load or a sample: the instruction that names each channel, or -1 if none is read.
  std::array<ValueId, max_channels> components = {-1, -1, -1, -1};
};

/// By instruction.
std::vector<Uses> find_uses(const Kernel& kernel);

}  // namespace texelscope::compiler
