// antialias=True: the pyramid and the pixels' footprints that kernels/antialias.h filters with.
#include <algorithm>
#include <optional>

#include "engine/graph/differentiate.h"
#include "engine/language/sample_request.h"
#include "kernels/antialias.h"

namespace texelscope::language {
namespace {

using graph::Graph;
using graph::Kind;
using Nodes = std::vector<NodeId>;

// The next level along one axis, which has `size` texels besides its aprons. Each new texel is the
// mean of what it covers: two texels, or parts of three if `size` is odd.
NodeId halve(Graph& graph, NodeId level, int axis, std::int64_t size, kernels::Address address,
             bool has_aprons) {
  const auto with = [&](Op op, NodeId a, auto b) {
    return with_number(graph, op, a, static_cast<double>(b), true);
  };
  const int half = kernels::pyramid::halved(static_cast<int>(size));
  const int lead = kernels::pyramid::leading_apron(address);
  const int trail = kernels::pyramid::trailing_apron(address);
  const auto rank = static_cast<int>(graph[level].shape.size());
  const DType type = graph[level].dtype;
  const NodeId place = with(Op::subtract, graph.iota(half + lead + trail), lead);
  const NodeId inner = with(Op::minimum, with(Op::maximum, place, 0), half - 1);
  // An apron copies the end of the finer level: its index is far out, and `take` clamps it.
  const NodeId shift = with(Op::add, with(Op::multiply, graph.map(Op::subtract, {place, inner}), 4),
                            has_aprons ? lead : 0);
  const auto tap = [&](int offset) {
    const NodeId index = with(Op::add, graph.map(Op::add, {inner, inner}), offset);
    return take(
        graph, level, axis,
        graph.map(Op::add, {with(Op::minimum, with(Op::maximum, index, 0), size - 1), shift}));
  };
  const double middle = static_cast<double>(half) / static_cast<double>(size);
  const double step = size % 2 == 1 ? 1 / static_cast<double>(size) : 0;
  const NodeId before =
      along_axis(graph, with(Op::multiply, graph.cast(inner, type), step), axis, rank);
  const NodeId after = graph.map(Op::negative, {with(Op::subtract, before, 1 - middle)});
  const NodeId sides =
      graph.map(Op::add, {graph.map(Op::multiply, {tap(size % 2 == 1 ? -1 : 0), before}),
                          graph.map(Op::multiply, {tap(1), after})});
  return graph.map(Op::add, {sides, with(Op::multiply, tap(0), middle)});
}

// Makes the texture a pyramid of shape ([N,] texels[, C]).
void build_pyramid(Graph& graph, SampleRequest& request) {
  const auto& sampler = request.spec.sampler;
  auto& spec = request.spec.texture;
  const int dimensions = sampler.dimensions;
  const int first = spec.layer_axis >= 0 ? 1 : 0;
  std::vector<int> order = {spec.layer_axis, spec.axes[2], spec.axes[1], spec.axes[0],
                            spec.channel_axis};
  std::erase(order, -1);
  NodeId level = graph.transpose(graph.cast(request.value, graph[request.border].dtype), order);
  Shape sizes(spec.size.begin(), spec.size.begin() + dimensions);
  Nodes levels;
  while (true) {
    Shape flat = graph[level].shape;
    const auto spatial = flat.begin() + first;
    *spatial = element_count({spatial, spatial + dimensions});
    flat.erase(spatial + 1, spatial + dimensions);
    levels.push_back(graph.reshape(level, flat));
    if (element_count(sizes) == 1) break;
    for (int axis = 0; axis < dimensions; ++axis) {
      level = halve(graph, level, first + dimensions - 1 - axis, sizes[axis], sampler.address[axis],
                    levels.size() > 1);
      sizes[axis] = kernels::pyramid::halved(static_cast<int>(sizes[axis]));
    }
  }
  spec.levels = static_cast<int>(levels.size());
  // Joining costs a read of every part for each texel, so the small levels are joined by
  // themselves first. Looking them up makes the compiler store that.
  if (constexpr int large = 2; levels.size() > large + 1) {
    const NodeId small = graph.concat({levels.begin() + large, levels.end()}, first);
    levels.resize(large);
    levels.push_back(take(graph, small, first, graph.iota(graph[small].shape[first])));
  }
  request.texture = graph.concat(std::move(levels), first);
  spec.format = kernels::Format::plain;
  std::fill_n(spec.axes.begin(), dimensions, first);
  if (spec.layer_axis >= 0) spec.layer_axis = 0;
  if (spec.channel_axis >= 0) spec.channel_axis = first + 1;
}

// Whether a node that depends on the canvas still computes each pixel from that pixel's x and y.
bool stays_in_its_pixel(const Graph& graph, const graph::Node& node,
                        const std::vector<bool>& moves) {
  if (node.shape.size() != 3 || is_integer(node.dtype)) return false;
  const bool samples = node.kind == Kind::sample;
  for (std::size_t i = 0; i < node.operands.size(); ++i) {
    const NodeId operand = node.operands[i];
    const Shape& shape = graph[operand].shape;
    if (samples && i == 0) {
      if (moves[operand]) return false;  // the texture
    } else if (!moves[operand] && !shape.empty() && element_count(shape) != shape.back()) {
      return false;  // data that differs from pixel to pixel
    }
  }
  const auto keeps = [&](int axis) {
    return graph[node.operands[0]].shape[axis] == 1 || node.axes[axis] == graph::AxisMap{axis};
  };
  const auto& sampler = node.sample.sampler;
  switch (node.kind) {
    case Kind::map: return true;
    case Kind::view: return node.operands.size() == 1 && keeps(0) && keeps(1);
    case Kind::concat: return node.index == 2;
    case Kind::reduce: return node.index == 1 << 2;
    case Kind::sample:
      return sampler.like == kernels::Like::exact && !sampler.antialias &&
             sampler.filter != kernels::Filter::nearest;
    default: return false;
  }
}

bool is_formula_of_canvas(const Checked& checked, const Nodes& coordinates) {
  const Graph& graph = checked.graph;
  const auto needed = graph.reachable(coordinates);
  std::vector<bool> moves(needed.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (!needed[id]) continue;
    const bool derived =
        std::ranges::any_of(graph[id].operands, [&](NodeId from) -> bool { return moves[from]; });
    moves[id] = derived || id == checked.x || id == checked.y;
    if (derived && !stays_in_its_pixel(graph, graph[id], moves)) return false;
  }
  return std::ranges::all_of(
      coordinates, [&](NodeId id) { return moves[id] || element_count(graph[id].shape) == 1; });
}

Nodes derivatives(Graph& graph, const Nodes& coordinates, std::optional<NodeId> by) {
  Nodes slopes;
  for (const NodeId x : coordinates) {
    const auto slope = by && *by <= x ? graph::differentiate(graph, x, *by) : std::nullopt;
    slopes.push_back(slope.value_or(graph.number(0, graph[x].dtype)));
  }
  return slopes;
}

// The step to the nearer of the two neighbours along the result's `axis`, so that a seam in a map
// does not blur the pixels beside it.
Nodes differences(Graph& graph, const Nodes& coordinates, const Shape& shape, int axis) {
  const NodeId zero = graph.number(0, graph[coordinates[0]].dtype);
  Nodes steps[2] = {Nodes(coordinates.size(), zero), Nodes(coordinates.size(), zero)};
  NodeId lengths[2] = {zero, zero};
  if (axis < 0 || shape[axis] < 2) return steps[0];
  const auto count = shape[axis] - 1;
  for (std::size_t i = 0; i < coordinates.size(); ++i) {
    const NodeId x = coordinates[i];
    const auto own = static_cast<int>(axis + std::ssize(graph[x].shape) - std::ssize(shape));
    if (own < 0 || graph[x].shape[own] == 1) continue;
    const NodeId gaps =
        graph.map(Op::subtract, {graph.slice(x, own, 1, count), graph.slice(x, own, 0, count)});
    for (const int side : {0, 1}) {
      const NodeId step =
          take(graph, gaps, own, with_number(graph, Op::subtract, graph.iota(count + 1), side));
      steps[side][i] = step;
      lengths[side] = graph.map(Op::add, {lengths[side], graph.map(Op::multiply, {step, step})});
    }
  }
  const NodeId forward =
      graph.map(Op::equal, {lengths[0], graph.map(Op::fmin, {lengths[0], lengths[1]})});
  for (std::size_t i = 0; i < coordinates.size(); ++i) {
    steps[0][i] = graph.map(Op::where, {forward, steps[0][i], steps[1][i]});
  }
  return steps[0];
}

// The result's axes that run across and down its picture; -1 where it has none.
std::array<int, 2> picture_axes(const SampleRequest& request) {
  const Layout& layout = request.layout;
  if (layout.contains('W') && layout.contains('H')) {
    return {static_cast<int>(layout.find('W')), static_cast<int>(layout.find('H'))};
  }
  const int first = request.spec.texture.layer_axis >= 0 ? 1 : 0;
  const auto rank = static_cast<int>(request.shape.size());
  const int last = rank - (request.spec.texture.channel_axis >= 0 || rank - first > 2 ? 2 : 1);
  return {last >= first ? last : -1, last > first ? last - 1 : -1};
}

}  // namespace

Sampled sample_antialiased(Context& context, SampleRequest request) {
  auto& graph = context.graph;
  Nodes at = request.indices(graph);
  // Probes are placed in the coordinates' type, and a float32 holds whole numbers only so far.
  if (graph[request.border].dtype == DType::float64 ||
      std::ranges::max(request.spec.texture.size) > 1 << 24) {
    for (auto& x : at) x = graph.cast(x, DType::float64);
  }
  const bool formula = is_formula_of_canvas(context.out, at);
  const auto steps = [&](std::optional<NodeId> canvas, int axis) {
    return formula ? derivatives(graph, at, canvas) : differences(graph, at, request.shape, axis);
  };
  const auto [across, down] = picture_axes(request);
  const Nodes ddx = steps(context.out.x, across);
  const Nodes ddy = steps(context.out.y, down);
  request.cubic_a = graph.cast(request.cubic_a, graph[request.border].dtype);
  build_pyramid(graph, request);
  const NodeId node = request.sample(graph, at, ddx, ddy).sample;
  const bool whole = request.spec.sampler.filter == kernels::Filter::nearest &&
                     !is_float(graph[request.value].dtype);
  return {node, whole ? graph.map(Op::rint, {node}) : node};
}

}  // namespace texelscope::language
