// The pass that decides which stored arrays share a kernel.
#pragma once

#include <vector>

#include "engine/compiler/materialize.h"
#include "engine/graph/joins.h"

namespace texelscope::compiler {

/// A stored array, or one piece of it. The whole is its own piece, with no region.
struct Write {
  graph::NodeId array;
  graph::Piece piece;
};

/// What each kernel writes, in the order in which they run. Throws Error if they are many.
std::vector<std::vector<Write>> group(const graph::Graph& graph, const Materialized& memory);

}  // namespace texelscope::compiler
