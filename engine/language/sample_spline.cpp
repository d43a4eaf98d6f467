// SciPy runs a recursive filter along each axis. Its response falls by a factor of 3.7 a texel, so
// a short convolution gives the same numbers, and runs in parallel.
#include "engine/language/sample_spline.h"

#include <cmath>
#include <numbers>

namespace texelscope::language {
namespace {

using kernels::Address;

constexpr double pole = std::numbers::sqrt3 - 2;

// The array continued `reach` texels past each end of its padding, as the recursion assumes it is.
NodeId extended(graph::Graph& graph, NodeId array, int axis, Address address, int reach) {
  const auto with = [&](Op op, NodeId a, std::int64_t b) {
    return with_number(graph, op, a, static_cast<double>(b), true);
  };
  const auto size = graph[array].shape[axis];
  const int padding = spline_padding(address);
  const auto padded = size + 2 * padding;
  const bool repeats_edge = address == Address::mirror || address == Address::clamp;
  const auto period = address == Address::wrap
                          ? padded
                          : std::max<std::int64_t>(1, 2 * padded - (repeats_edge ? 0 : 2));
  NodeId index =
      with(Op::remainder, with(Op::subtract, graph.iota(padded + 2 * reach), reach), period);
  if (address != Address::wrap) {
    const NodeId back = graph.map(Op::negative, {with(Op::subtract, index, period - repeats_edge)});
    index = graph.map(Op::minimum, {index, back});
  }
  index = with(Op::subtract, index, padding);
  const NodeId values = take(graph, array, axis, index);
  if (address != Address::border) return values;
  const NodeId inside = graph.map(Op::equal, {index, with(Op::remainder, index, size)});
  const auto rank = static_cast<int>(graph[array].shape.size());
  return graph.map(
      Op::where, {along_axis(graph, inside, axis, rank), values, graph.number(0, DType::float64)});
}

NodeId convolved(graph::Graph& graph, NodeId array, int axis, Address address, int reach) {
  const NodeId wide = extended(graph, array, axis, address, reach);
  const auto count = graph[wide].shape[axis] - 2 * reach;
  const auto shifted = [&](int by) { return graph.slice(wide, axis, reach + by, count); };
  NodeId sum = graph.number(0, DType::float64);
  for (int distance = reach; distance >= 0; --distance) {
    const NodeId pair =
        distance == 0 ? shifted(0) : graph.map(Op::add, {shifted(-distance), shifted(distance)});
    sum = graph.map(Op::add, {with_number(graph, Op::multiply, sum, pole), pair});
  }
  return with_number(graph, Op::multiply, sum, std::numbers::sqrt3);
}

// Under `mirror`, SciPy's start of the recursion reads its own running sum in place of the first
// texel. That shows in an axis of a few texels: this is what it adds to the true coefficients.
NodeId short_mirror_error(graph::Graph& graph, NodeId array, int axis) {
  const auto n = static_cast<int>(graph[array].shape[axis]);
  const auto power = [](int exponent) { return std::pow(pole, exponent); };
  // The running sum, less the first texel, is a weighted sum of texels.
  NodeId stray = graph.number(0, DType::float64);
  for (int j = 1; j < n; ++j) {
    const double weight = (j < n - 1 ? power(j) : 0) + power(2 * n - 1 - j);
    stray = graph.map(
        Op::add, {stray, with_number(graph, Op::multiply, graph.slice(array, axis, j, 1), weight)});
  }
  // The forward pass carries it on as pole^i, and the backward pass reflects that.
  const double gain = 6 * power(2 * n) / (1 - power(2 * n)) * pole / (pole * pole - 1);
  std::vector<NodeId> parts;
  for (int i = 0; i < n; ++i) {
    parts.push_back(
        with_number(graph, Op::multiply, stray, gain * (power(i) + power(2 * n - 1 - i))));
  }
  return graph.concat(std::move(parts), axis);
}

}  // namespace

int spline_padding(Address address) {
  return address == Address::clamp || address == Address::border ? 12 : 0;
}

NodeId spline_coefficients(graph::Graph& graph, const SampleRequest& request, DType stored) {
  const auto& spec = request.spec;
  const Address address = spec.sampler.address[0];
  const int reach = stored == DType::float32 ? 14 : 28;
  const auto rank = static_cast<int>(graph[request.texture].shape.size());
  // SciPy pads in the texture's own type. The nudge keeps a fraction such as 100 / 255 on its
  // level.
  NodeId border = request.border;
  if (is_unsigned(stored)) border = with_number(graph, Op::add, border, 1e-2);
  border = graph.cast(graph.cast(border, stored), DType::float64);
  // The filter keeps constants, so the border can be taken off first and put back last.
  if (!graph[border].shape.empty())
    border = along_axis(graph, border, spec.texture.channel_axis, rank);
  NodeId array = graph.map(Op::subtract, {request.texture, border});
  for (int dimension = 0; dimension < spec.sampler.dimensions; ++dimension) {
    const int axis = spec.texture.axes[dimension];
    const auto size = graph[array].shape[axis];
    const NodeId solved = convolved(graph, array, axis, address, reach);
    const bool stray = address == Address::mirror && size > 1 && 2 * size < reach;
    array = stray ? graph.map(Op::add, {solved, short_mirror_error(graph, array, axis)}) : solved;
  }
  return graph.map(Op::add, {array, border});
}

}  // namespace texelscope::language
