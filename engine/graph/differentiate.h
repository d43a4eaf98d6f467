// Exact derivatives, in forward mode.
#pragma once

#include <optional>

#include "engine/graph/graph.h"

namespace texelscope::graph {

/// The derivative of each element of `value` as every element of `variable` rises by the same
/// amount. It has the shape and type of `value`; there is none where it is plainly 0.
/// Throws Error for a sampler that has no derivative.
std::optional<NodeId> differentiate(Graph& graph, NodeId value, NodeId variable);

}  // namespace texelscope::graph
