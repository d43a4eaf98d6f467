// Where each part of a join lies, and which parts a view can reach.
#include "engine/graph/joins.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace texelscope::graph {
namespace {

// Evenly spaced positions along one axis.
struct Run {
  std::int64_t low, high, step;  // the step is 0 for a single position

  Run(std::int64_t start, std::int64_t stride, std::int64_t count)
      : low(std::min(start, start + stride * (count - 1))),
        high(std::max(start, start + stride * (count - 1))),
        step(count > 1 ? std::abs(stride) : 0) {}
  Run(const AxisMap& map, std::int64_t count) : Run(map.start, map.step, count) {}

  bool misses(const Run& other) const {
    const auto common = std::gcd(step, other.step);
    return high < other.low || other.high < low || (common > 1 && (low - other.low) % common != 0);
  }
  bool holds(const Run& other) const {
    return low <= other.low && other.high <= high &&
           (step == 0 || (other.step % step == 0 && (other.low - low) % step == 0));
  }
};

std::vector<Piece> parts_of(const Graph& graph, const Piece& whole) {
  const Node& node = graph[whole.node];
  std::vector<Piece> parts;
  auto region = whole.region;
  for (const NodeId operand : node.operands) {
    parts.push_back({operand, region});
    if (node.kind == Kind::concat)
      region[node.index].start += graph[operand].shape[node.index] * region[node.index].step;
  }
  for (std::size_t axis = 0; axis < node.axes.size(); ++axis) {  // an update's
    AxisMap& map = parts[1].region[axis];
    map.start += node.axes[axis].start * map.step;
    map.step *= node.axes[axis].step;
  }
  return parts;
}

// A view on its way down through joins.
struct Descent {
  const Graph& graph;
  NodeId source;
  const Shape& shape;
  std::vector<AxisMap>& axes;

  Run reach(std::size_t axis) const {
    const AxisMap& map = axes[axis];
    if (map.lookup || map.wrap) return {0, 1, graph[source].shape[axis]};
    return {map, map.axis < 0 ? 1 : shape[map.axis]};
  }

  bool enter_concat(const Node& node) {
    const Run wanted = reach(node.index);
    std::int64_t start = 0;
    for (const NodeId part : node.operands) {
      const auto size = graph[part].shape[node.index];
      if (Run(start, 1, size).holds(wanted)) {
        axes[node.index].start -= start;
        source = part;
        return true;
      }
      start += size;
    }
    return false;
  }

  bool enter_update(const Node& node) {
    bool inside = true;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      const Run written(node.axes[axis], graph[node.operands[1]].shape[axis]);
      if (written.misses(reach(axis))) {
        source = node.operands[0];
        return true;
      }
      inside &= written.holds(reach(axis));
    }
    if (!inside) return false;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      const auto step = node.axes[axis].step;
      axes[axis].start = (axes[axis].start - node.axes[axis].start) / step;
      if (axes[axis].step % step == 0) axes[axis].step /= step;  // else there is one position
    }
    source = node.operands[1];
    return true;
  }

  bool enter() {
    const Node& node = graph[source];
    return node.kind == Kind::concat ? enter_concat(node)
                                     : node.kind == Kind::update && enter_update(node);
  }
};

}  // namespace

std::vector<Piece> pieces_of(const Graph& graph, NodeId id,
                             const std::function<bool(NodeId)>& opens) {
  std::vector<Piece> pieces;  // the last first, so that one which is written over can be left out
  std::set<NodeId> opened;
  std::set<Shape> covered;
  auto pending = parts_of(graph, {id, std::vector<AxisMap>(graph[id].shape.size())});
  while (!pending.empty()) {
    Piece piece = std::move(pending.back());
    pending.pop_back();
    if (opens(piece.node) && opened.insert(piece.node).second) {
      for (Piece& part : parts_of(graph, piece)) pending.push_back(std::move(part));
      continue;
    }
    Shape place = graph[piece.node].shape;
    for (const AxisMap& map : piece.region) place.insert(place.end(), {map.start, map.step});
    if (covered.insert(std::move(place)).second) pieces.push_back(std::move(piece));
  }
  std::ranges::reverse(pieces);
  return pieces;
}

bool overlap(const Graph& graph, const Piece& a, const Piece& b) {
  for (std::size_t axis = 0; axis < a.region.size(); ++axis) {
    const Run first(a.region[axis], graph[a.node].shape[axis]);
    if (first.misses({b.region[axis], graph[b.node].shape[axis]})) return false;
  }
  return true;
}

NodeId view_past_joins(Graph& graph, NodeId id, Shape shape, std::vector<AxisMap> axes,
                       std::vector<NodeId> lookups) {
  Descent descent{graph, id, shape, axes};
  for (bool deeper = element_count(shape) > 0; deeper;) deeper = descent.enter();
  return graph.view(descent.source, std::move(shape), std::move(axes), std::move(lookups));
}

}  // namespace texelscope::graph
