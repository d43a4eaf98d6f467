// The pass that decides which stored arrays share a kernel.
#pragma once

#include <vector>

#include "engine/graph/graph.h"

namespace texelscope::compiler {

/// The nodes of each kernel, in the order in which the kernels run. Throws Error if they are many.
std::vector<std::vector<graph::NodeId>> group(const graph::Graph& graph,
                                              const std::vector<bool>& stored);

}  // namespace texelscope::compiler
