// Arrays that are put together from parts: `concat` and `update` nodes.
#pragma once

#include <functional>

#include "engine/graph/graph.h"

namespace texelscope::graph {

/// An array that fills a region of another, which has the same rank. Only `start` and `step` count.
struct Piece {
  NodeId node;
  std::vector<AxisMap> region;
};

/// The pieces that make `id` when written in this order. Joins inside it are taken apart too, once
/// each, where `opens` allows.
std::vector<Piece> pieces_of(const Graph& graph, NodeId id,
                             const std::function<bool(NodeId)>& opens);

/// Whether two pieces may have an element in common.
bool overlap(const Graph& graph, const Piece& a, const Piece& b);

/// Graph::view, but of the one part of a join that holds the whole view, if there is one. So
/// `b[i] = f(b[i - 1])` in a loop depends on the last step alone.
NodeId view_past_joins(Graph& graph, NodeId id, Shape shape, std::vector<AxisMap> axes,
                       std::vector<NodeId> lookups);

}  // namespace texelscope::graph
