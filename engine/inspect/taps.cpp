// Presets and antialiasing report their own taps. Exact ones come from kernels/address.h and
// kernels/filters.h, which both back ends are built from.
#include "engine/inspect/taps.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/cpu/block.h"
#include "kernels/filters.h"
#include "kernels/source.h"

namespace texelscope::inspect {
namespace {

using kernels::Address;
using kernels::Filter;
using kernels::Like;

// Calls `function` with `value`, one of the first six of its enumeration, as a constant.
template <int I = 0, class Enum, class Function>
void with_constant(Enum value, const Function& function) {
  if (value == static_cast<Enum>(I)) function(std::integral_constant<Enum, static_cast<Enum>(I)>());
  if constexpr (I < 5) with_constant<I + 1>(value, function);
}

struct AxisTap {
  double wanted;
  int texel;
  double weight;
};

template <class Real>
std::vector<AxisTap> exact_axis(const cpu::SampleBlock& block, int axis, double x) {
  const Address address = block.sampler.address[axis];
  const int size = block.size[axis];
  kernels::Position<Real> position{};
  with_constant(address, [&](auto mode) { position = kernels::locate<mode(), Real>(x, size); });
  // In float32 coordinates, the fraction is rounded before it is widened.
  if (block.coordinate == DType::float32) position.fraction = static_cast<float>(position.fraction);
  std::vector<AxisTap> taps;
  if (std::isnan(position.fraction)) return taps;
  with_constant(block.sampler.filter, [&](auto filter) {
    const auto weights =
        kernels::filter_weights<filter()>(position.fraction, static_cast<Real>(block.cubic_a));
    const int first = kernels::first_tap<filter()>(position);
    for (int k = 0; k < kernels::tap_count<filter()>; ++k) {
      taps.push_back({std::floor(x) + (first + k - position.index),
                      kernels::texel_at(address, first + k, size), weights[k]});
    }
  });
  return taps;
}

std::vector<Tap> exact_taps(const cpu::SampleBlock& block, std::span<const double> at, bool wide,
                            double border) {
  std::vector<Tap> taps = {{.weight = 1}};
  for (int axis = 0; axis < std::ssize(at); ++axis) {
    const auto earlier = std::exchange(taps, {});
    for (const auto& along : wide ? exact_axis<double>(block, axis, at[axis])
                                  : exact_axis<float>(block, axis, at[axis])) {
      for (Tap tap : earlier) {
        tap.wanted.push_back(along.wanted);
        tap.texel.push_back(along.texel);
        tap.weight *= along.weight;
        taps.push_back(std::move(tap));
      }
    }
  }
  for (Tap& tap : taps) {
    tap.value = {border};
    if (std::ranges::min(tap.texel) < 0) continue;
    std::int64_t offset = 0;
    for (std::size_t axis = 0; axis < at.size(); ++axis)
      offset += tap.texel[axis] * block.stride[axis];
    double& value = tap.value[0];
    value = read_element(block.stored, block.data + offset * size_of(block.stored));
    if (block.sampler.unorm)
      value = block.stored == DType::uint8 ? kernels::unorm8(value) : kernels::unorm16(value);
  }
  return taps;
}

// `operands` are the border, cubic_a, the coordinates and the extras.
std::vector<Tap> reported_taps(cpu::SampleBlock block, std::span<const double> operands) {
  using Register = std::array<graph::Scalar, cpu::lane_group>;
  std::vector<Register> registers(operands.size() + 2);
  const auto dimensions = static_cast<std::size_t>(block.sampler.dimensions);
  for (std::size_t i = 0; i < operands.size(); ++i) {
    registers[i][0] = graph::from_double(operands[i], i == 0 ? block.result : block.coordinate);
    if (i >= 2)
      (i < 2 + dimensions ? block.coordinates[i - 2] : block.extras[i - 2 - dimensions]) =
          &registers[i];
  }
  block.border[0] = registers.data();
  block.origin = &registers[operands.size()];
  block.out[0] = &registers.back();
  std::vector<kernels::Tap> reported;
  const kernels::TapSink sink{[](void* list, const kernels::Tap& tap) {
                                static_cast<std::vector<kernels::Tap>*>(list)->push_back(tap);
                              },
                              &reported};
  block.sink = &sink;
  cpu::find_sample(block.sampler)(block, 1);
  std::vector<Tap> taps;
  for (const auto& tap : reported) {
    taps.push_back({{tap.wanted, tap.wanted + dimensions},
                    {tap.texel, tap.texel + dimensions},
                    tap.level,
                    tap.weight,
                    {tap.value[0]}});
  }
  return taps;
}

// An antialiased sample's probes overlap, and so read most texels several times.
std::vector<Tap> merged(const std::vector<Tap>& taps) {
  std::map<std::vector<double>, Tap> by_place;
  for (const Tap& tap : taps) {
    const auto [found, added] =
        by_place.emplace(std::vector(tap.wanted.rbegin(), tap.wanted.rend()), tap);
    if (!added) found->second.weight += tap.weight;
  }
  std::vector<Tap> result;
  for (auto& entry : by_place) result.push_back(std::move(entry.second));
  return result;
}

// From the sample node's own terms to the script's: its coordinates may be the texture unit's, and
// its texture SciPy's padded spline in stored units.
void to_script_terms(const graph::Graph& graph, const language::SampleTrace& trace,
                     SampleReading& reading) {
  const graph::Node& node = graph[trace.node];
  const auto& sampler = node.sample.sampler;
  const Shape& sampled = graph[node.operands[graph::sample_texture]].shape;
  for (std::size_t axis = 0; axis < reading.size.size(); ++axis) {
    double& index = reading.index[axis];
    if (sampler.like == Like::cuda)
      index = index * (sampler.normalized ? reading.size[axis] : 1) - 0.5;
    if (sampler.like != Like::scipy) continue;
    const auto padding = static_cast<int>(sampled[node.sample.axes[axis]] - reading.size[axis]) / 2;
    index -= padding;
    for (Tap& tap : reading.taps) {
      tap.wanted[axis] -= padding;
      if (!tap.texel.empty()) tap.texel[axis] -= padding;
    }
  }
  if (sampler.like != Like::scipy || sampler.unorm || !trace.spec.sampler.unorm) return;
  for (Tap& tap : reading.taps) {
    for (double& value : tap.value) value /= trace.stored == DType::uint8 ? 255 : 65535;
  }
}

void add_notes(const language::SampleTrace& trace, SampleReading& reading) {
  const auto& sampler = trace.spec.sampler;
  auto& notes = reading.notes;
  if (sampler.like != Like::exact) {
    notes.push_back(fmt::format("like=\"{}\" sees {} texels{}", reading.sampler.like,
                                name_of(trace.stored),
                                sampler.unorm ? ", as they are stored" : ""));
  }
  if (sampler.like == Like::scipy && sampler.filter == Filter::cubic)
    notes.emplace_back("the values are the coefficients of SciPy's spline, not the texels");
  if (reading.taps.empty()) {
    notes.emplace_back("no texel is read at this coordinate");
    return;
  }
  if (const int level = reading.taps[0].level; level > 0) {
    notes.push_back(
        fmt::format("the taps are in level {} of the pyramid, where a texel spans {:.4g}", level,
                    reading.scale(reading.taps[0], 0)));
  }
  double gap = 0;
  double largest = 1;
  for (std::size_t c = 0; c < reading.result.values.size(); ++c) {
    gap = std::max(gap, std::abs(reading.sum[c] - reading.result.values[c]));
    largest = std::max(largest, std::abs(reading.sum[c]));
  }
  if (gap > 2e-6 * largest)
    notes.push_back(
        fmt::format("rounding or clamping the sum to its type moves it by {:.3g}", gap));
}

}  // namespace

Shape first_texel(const Shape& texture, const graph::SampleSpec& spec, const Shape& position) {
  Shape texel(texture.size());
  if (spec.channel_axis >= 0 && texture[spec.channel_axis] > 1)
    texel[spec.channel_axis] = position.back();
  if (spec.batch_axis >= 0 && texture[spec.batch_axis] > 1) texel[spec.batch_axis] = position[0];
  return texel;
}

std::optional<Taps> list_taps(Probe& probe, NodeId id, const Shape& position) {
  const auto& graph = probe.graph();
  const graph::Node& node = graph[id];
  std::vector<double> operands;
  for (const NodeId operand : std::span(node.operands).subspan(graph::sample_border)) {
    if (const auto* found =
            probe.element(operand, broadcast_position(position, graph[operand].shape)))
      operands.push_back(found->value);
  }
  if (operands.size() + graph::sample_border < node.operands.size()) return std::nullopt;

  const auto& spec = node.sample;
  const Tensor& texture = probe.whole(node.operands[graph::sample_texture]);
  cpu::SampleBlock block{.sampler = spec.sampler,
                         .stored = texture.dtype(),
                         .result = graph::register_type(node.dtype),
                         .coordinate = graph[node.operands[graph::sample_coordinates]].dtype,
                         .index_type = DType::int64,
                         .channels = 1,
                         .data = texture.data(),
                         .cubic_a = operands[1]};
  const Shape first = first_texel(texture.shape(), spec, position);
  for (std::size_t axis = 0; axis < first.size(); ++axis)
    block.data += first[axis] * texture.strides()[axis];
  const Shape strides = dense_strides(texture.shape());
  for (int axis = 0; axis < 3 && spec.axes[axis] >= 0; ++axis) {
    block.size[axis] = static_cast<int>(texture.shape()[spec.axes[axis]]);
    block.stride[axis] = strides[spec.axes[axis]];
  }
  Taps found{{operands.begin() + 2, operands.begin() + 2 + spec.sampler.dimensions}};
  const bool wide = graph[node.operands[graph::sample_cubic_a]].dtype == DType::float64;
  found.taps = spec.sampler.antialias             ? merged(reported_taps(block, operands))
               : spec.sampler.like != Like::exact ? reported_taps(block, operands)
                                                  : exact_taps(block, found.at, wide, operands[0]);
  for (Tap& tap : found.taps) {
    if (std::ranges::min(tap.texel) < 0) tap.texel.clear();
  }
  return found;
}

void read_sample(Probe& probe, const language::SampleTrace& trace,
                 const std::vector<Shape>& positions, SampleReading& reading) {
  const auto& graph = probe.graph();
  for (const NodeId id : trace.coordinates) {
    if (const auto* found = probe.element(id, broadcast_position(positions[0], graph[id].shape)))
      reading.coordinate.push_back(found->value);
  }
  std::vector<Taps> channels;
  for (const Shape& position : positions) {
    if (auto found = list_taps(probe, trace.node, position)) channels.push_back(std::move(*found));
  }
  if (channels.size() < positions.size()) return;
  reading.index = channels[0].at;
  reading.taps = channels[0].taps;
  for (const Taps& channel : std::span(channels).subspan(1)) {
    for (std::size_t i = 0; i < reading.taps.size(); ++i)
      reading.taps[i].value.push_back(channel.taps.at(i).value[0]);
  }
  to_script_terms(graph, trace, reading);
  reading.sum.resize(positions.size());
  for (const Tap& tap : reading.taps) {
    for (std::size_t c = 0; tap.weight != 0 && c < positions.size(); ++c)
      reading.sum[c] += tap.weight * tap.value[c];
  }
  add_notes(trace, reading);
}

Patch read_patch(const Probe& probe, const language::SampleTrace& trace, const Shape& position,
                 const SampleReading& reading) {
  constexpr double least_side = 8, most_side = 64;
  const int flat = std::min<int>(2, static_cast<int>(reading.size.size()));
  std::array<double, 2> middle = {};
  double side = least_side;
  for (int axis = 0; axis < flat; ++axis) {
    double low = HUGE_VAL, high = -HUGE_VAL;
    for (const Tap& tap : reading.taps) {
      low = std::min(low, tap.wanted[axis] * reading.scale(tap, axis));
      high = std::max(high, (tap.wanted[axis] + 1) * reading.scale(tap, axis));
    }
    if (!(std::max(-low, high) < kernels::far_away)) return {};
    middle[axis] = (low + high) / 2;
    side = std::max(side, std::ceil(high - low) + 2);
  }
  Patch patch{.step = static_cast<std::int64_t>(std::ceil(side / most_side))};
  const auto count = static_cast<std::int64_t>(std::ceil(side / static_cast<double>(patch.step)));

  Request request{probe.graph()};
  const auto& spec = trace.spec;
  const Shape& shape = request.graph[trace.texture].shape;
  std::vector<graph::AxisMap> axes;
  for (const auto index : first_texel(shape, spec, position)) axes.push_back({.start = index});
  const auto channels =
      spec.channel_axis < 0 ? 1 : std::min<std::int64_t>(shape[spec.channel_axis], 4);
  if (spec.channel_axis >= 0) axes[spec.channel_axis] = {.axis = 2};
  if (reading.size.size() == 3) {
    const double z = std::clamp<double>(std::round(reading.index[2]), -1e9, 1e9);
    axes[spec.axes[2]].start =
        std::max(0, kernels::texel_at(spec.sampler.address[2], z == z ? static_cast<int>(z) : 0,
                                      reading.size[2]));
  }
  std::vector<Tensor> texels;
  std::vector<NodeId> lookups;
  for (int axis = 0; axis < flat; ++axis) {
    patch.first[axis] = static_cast<std::int64_t>(std::floor(middle[axis] - side / 2));
    const Tensor& along =
        texels.emplace_back(axis == 0 ? Shape{count, 1} : Shape{count, 1, 1}, "", DType::int64);
    for (std::int64_t i = 0; i < count; ++i) {
      along.data<std::int64_t>()[i] = kernels::texel_at(
          spec.sampler.address[axis], static_cast<int>(patch.first[axis] + i * patch.step),
          reading.size[axis]);
    }
    lookups.push_back(request.graph.input(along, false));
    axes[spec.axes[axis]] = {.lookup = axis + 1};
  }
  const Shape extent = {flat == 2 ? count : 1, count, channels};
  request.roots = {
      request.graph.cast(request.graph.view(trace.texture, extent, axes, lookups), DType::float32)};
  patch.texels = probe.run(request)[0];
  const auto& border = reading.sampler.border;
  for (std::int64_t i = 0; i < patch.texels.size(); ++i) {
    const auto pixel = i / channels;
    if (texels[0].data<std::int64_t>()[pixel % count] < 0 ||
        (flat == 2 && texels[1].data<std::int64_t>()[pixel / count] < 0)) {
      patch.texels.data<float>()[i] = static_cast<float>(border[i % channels % border.size()]);
    }
  }
  return patch;
}

}  // namespace texelscope::inspect
