// Gathers a sample's operands from the probe, and puts its taps in the script's terms.
#include "engine/inspect/taps.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/inspect/sample_point.h"
#include "kernels/source.h"

namespace texelscope::inspect {
namespace {

using kernels::Filter;
using kernels::Like;

// The channel and the layer of a dense array that `position` of a sample reads.
kernels::Texture<std::byte> texture_at(const Tensor& array, const graph::TextureSpec& spec,
                                       const Shape& position) {
  kernels::Texture<std::byte> texture{
      .data = array.data(), .format = spec.format, .levels = spec.levels};
  const Shape first = first_texel(array.shape(), spec, position);
  for (std::size_t axis = 0; axis < first.size(); ++axis)
    texture.data += first[axis] * array.strides()[axis];
  const Shape strides = dense_strides(array.shape());
  for (int axis = 0; axis < 3; ++axis) {
    texture.size[axis] = spec.size[axis];
    texture.stride[axis] = spec.axes[axis] < 0 ? 0 : strides[spec.axes[axis]];
  }
  return texture;
}

// From the sample node's own terms to the script's: its coordinates may be the texture unit's, and
// its texture SciPy's padded spline in stored units.
void to_script_terms(const graph::Graph& graph, const language::SampleTrace& trace,
                     SampleReading& reading) {
  const graph::Node& node = graph[trace.node];
  const auto& sampler = node.sample.sampler;
  const auto& texture = node.sample.texture;
  for (std::size_t axis = 0; axis < reading.size.size(); ++axis) {
    double& index = reading.index[axis];
    if (sampler.like == Like::cuda)
      index = index * (sampler.normalized ? reading.size[axis] : 1) - 0.5;
    if (sampler.like != Like::scipy) continue;
    const int padding = (texture.size[axis] - reading.size[axis]) / 2;
    index -= padding;
    for (Tap& tap : reading.taps) {
      tap.wanted[axis] -= padding;
      if (!tap.texel.empty()) tap.texel[axis] -= padding;
    }
  }
  if (sampler.like != Like::scipy || texture.format == trace.spec.texture.format) return;
  for (Tap& tap : reading.taps) {
    for (double& value : tap.value) value /= trace.stored == DType::uint8 ? 255 : 65535;
  }
}

void add_notes(const language::SampleTrace& trace, SampleReading& reading) {
  const auto& sampler = trace.spec.sampler;
  auto& notes = reading.notes;
  if (sampler.like != Like::exact) {
    notes.push_back(fmt::format(
        "like=\"{}\" sees {} texels{}", reading.sampler.like, name_of(trace.stored),
        trace.spec.texture.format == kernels::Format::unorm ? ", as they are stored" : ""));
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

Shape first_texel(const Shape& texture, const graph::TextureSpec& spec, const Shape& position) {
  Shape texel(texture.size());
  if (spec.channels > 1) texel[spec.channel_axis] = position.back();
  if (spec.layers > 1) texel[spec.layer_axis] = position[0];
  return texel;
}

std::optional<Taps> list_taps(Probe& probe, NodeId id, const Shape& position) {
  const auto& graph = probe.graph();
  const graph::Node& node = graph[id];
  const auto& [sampler, spec] = node.sample;
  const graph::SampleOperands operands = node.sample_operands();
  bool known = true;  // all are asked for at once, so that one batch brings them
  const auto value = [&](NodeId operand) {
    const auto* found = probe.element(operand, broadcast_position(position, graph[operand].shape));
    known &= found != nullptr;
    return found ? found->value : 0;
  };
  const auto values = [&](const std::vector<NodeId>& by_axis) {
    kernels::Vec<double, 3> vector{};
    std::ranges::transform(by_axis, vector.at, value);
    return vector;
  };
  SamplePoint point{.sampler = sampler,
                    .stored = graph[operands.texture].dtype,
                    .weight_type = graph[operands.cubic_a].dtype,
                    .coordinate_type = graph[operands.coordinates[0]].dtype,
                    .border = value(operands.border),
                    .cubic_a = value(operands.cubic_a),
                    .at = values(operands.coordinates),
                    .ddx = values(operands.ddx),
                    .ddy = values(operands.ddy)};
  if (!known) return std::nullopt;
  point.texture = texture_at(probe.whole(operands.texture), spec, position);
  return Taps{{point.at.at, point.at.at + sampler.dimensions}, taps_at(point)};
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
  const auto& [sampler, spec] = trace.spec;
  const Shape& shape = request.graph[trace.texture].shape;
  std::vector<graph::AxisMap> axes;
  for (const auto index : first_texel(shape, spec, position)) axes.push_back({.start = index});
  const auto channels = std::min<std::int64_t>(spec.channels, 4);
  if (spec.channel_axis >= 0) axes[spec.channel_axis] = {.axis = 2};
  if (reading.size.size() == 3) {
    const double z = std::clamp<double>(std::round(reading.index[2]), -1e9, 1e9);
    axes[spec.axes[2]].start = std::max(
        0,
        kernels::texel_at(sampler.address[2], z == z ? static_cast<int>(z) : 0, reading.size[2]));
  }
  std::vector<Tensor> texels;
  std::vector<NodeId> lookups;
  for (int axis = 0; axis < flat; ++axis) {
    patch.first[axis] = static_cast<std::int64_t>(std::floor(middle[axis] - side / 2));
    const Tensor& along =
        texels.emplace_back(axis == 0 ? Shape{count, 1} : Shape{count, 1, 1}, "", DType::int64);
    for (std::int64_t i = 0; i < count; ++i) {
      along.data<std::int64_t>()[i] = kernels::texel_at(
          sampler.address[axis], static_cast<int>(patch.first[axis] + i * patch.step),
          reading.size[axis]);
    }
    lookups.push_back(request.graph.table(along));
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
