// The pass that fits an array's axes to a kernel's three loops, and builds that kernel.
#pragma once

#include "engine/compiler/plan.h"

namespace texelscope::compiler {

struct Target {
  graph::NodeId node;
  int buffer;
};

/// The targets have one shape; if they are long reductions, one operand shape and set of axes.
/// `buffers` gives the buffer of each node that is already stored, else -1.
Kernel build_kernel(const graph::Graph& graph, const std::vector<int>& buffers,
                    const std::vector<Target>& targets);

}  // namespace texelscope::compiler
