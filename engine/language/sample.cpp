// `sample`: finding the texture's axes, and the result's shape and type.
#include <fmt/format.h>

#include <algorithm>

#include "engine/language/elementwise.h"
#include "engine/language/sample_request.h"

namespace texelscope::language {
namespace {

using graph::SampleSpec;
using graph::TextureSpec;

TextureSpec describe_texture(const Context& context, const Array& texture, int dimensions) {
  TextureSpec spec;
  const int rank = context.rank(texture);
  const Layout& layout = texture.layout;
  if (layout.contains('C')) spec.channel_axis = static_cast<int>(layout.find('C'));
  if (layout.empty() && rank == dimensions + 1) spec.channel_axis = rank - 1;
  if (layout.contains('N') && rank - (spec.channel_axis >= 0) > dimensions) {
    spec.layer_axis = static_cast<int>(layout.find('N'));
  }
  std::vector<int> spatial;
  for (int axis = rank; axis-- > 0;) {
    if (axis != spec.channel_axis && axis != spec.layer_axis) spatial.push_back(axis);
  }
  const Shape& shape = context.shape(texture);
  if (std::ssize(spatial) != dimensions) {
    throw Error(fmt::format("cannot sample the {}{}array {} with {} coordinate{}", layout,
                            layout.empty() ? "" : " ", to_string(shape), dimensions,
                            dimensions == 1 ? "" : "s"),
                layout.empty() ? "k coordinates need k axes, or k + 1 with channels last; name a "
                                 "batch with layout=\"NHWC\""
                               : "give one coordinate for each axis other than N and C");
  }
  if (!layout.empty()) {
    std::ranges::stable_sort(spatial, {},
                             [&](int axis) { return std::string_view("WHD").find(layout[axis]); });
  }
  std::ranges::copy(spatial, spec.axes.begin());
  for (const int axis : spatial) {
    if (shape[axis] < 1 || shape[axis] > kernels::max_texture_size) {
      throw Error(
          fmt::format("cannot sample the array {}", to_string(shape)),
          fmt::format("each sampled axis needs from 1 to {} texels", kernels::max_texture_size));
    }
  }
  for (int axis = 0; axis < dimensions; ++axis)
    spec.size[axis] = static_cast<int>(shape[spec.axes[axis]]);
  if (spec.layer_axis >= 0) spec.layers = shape[spec.layer_axis];
  if (spec.channel_axis >= 0) spec.channels = shape[spec.channel_axis];
  return spec;
}

// The same view of the stored integers, if `id` is a view of a normalised `load`.
std::optional<NodeId> stored_form(graph::Graph& graph, NodeId id, int depth = 0) {
  constexpr int deepest = 6;
  const graph::Node& node = graph[id];
  if (node.kind == graph::Kind::map && (node.op == Op::unorm8 || node.op == Op::unorm16)) {
    return graph[node.operands[0]].operands[0];
  }
  const bool joined = node.kind == graph::Kind::concat && node.operands.size() <= 4;  // a swizzle
  if (depth == deepest ||
      (!joined && node.kind != graph::Kind::view && node.kind != graph::Kind::reshape)) {
    return std::nullopt;
  }
  auto operands = node.operands;
  for (std::size_t i = 0; i < (joined ? operands.size() : 1); ++i) {
    const auto stored = stored_form(graph, operands[i], depth + 1);
    if (!stored || (i > 0 && graph[*stored].dtype != graph[operands[0]].dtype)) return std::nullopt;
    operands[i] = *stored;
  }
  return graph.with_operands(id, std::move(operands));
}

// Gives coordinates of rank 1 or 2 an axis for the channels to broadcast along.
void make_room_for_channels(Context& context, std::vector<Array>& coordinates) {
  const auto lacks = [](const Shape& shape, const Layout& layout) {
    if (layout.ends_with("HW") && !layout.contains('C')) return true;
    if (shape.size() == 1) return shape[0] != 1 || layout != "C";
    return shape.size() == 2 && shape[1] != 1;
  };
  std::optional<Shape> together = Shape{};
  std::optional<Shape> apart = Shape{};
  for (const Array& a : coordinates) {
    Shape shape = context.shape(a);
    if (together) together = graph::broadcast_shapes(*together, shape);
    if (lacks(shape, a.layout)) shape.push_back(1);
    if (apart) apart = graph::broadcast_shapes(*apart, shape);
  }
  // (W,) with (H, 1) is a grid, so there the rule is for the shape that they make together. Beside
  // coordinates that have a channel axis, such as the canvas's, each is judged by itself.
  const bool jointly = together && (together->size() <= 2 || !apart);
  for (Array& a : coordinates) {
    Shape shape = context.shape(a);
    if (shape.empty() || !lacks(jointly ? *together : shape, a.layout)) continue;
    shape.push_back(1);
    const bool named = !a.layout.empty() && !a.layout.contains('C');
    a = {context.graph.reshape(a.node, shape), a.weak, named ? a.layout + "C" : ""};
  }
}

// The result's shape, and its layout in `result`.
Shape result_shape(Context& context, const Shape& texture, const TextureSpec& spec,
                   std::vector<Array>& coordinates, Array& result) {
  if (spec.channel_axis >= 0) make_room_for_channels(context, coordinates);
  Shape shape;
  Layout layout = broadcast_together(context, coordinates, "sample's coordinates", &shape).layout;
  if (spec.channel_axis >= 0) {
    const auto wide = graph::broadcast_shapes(shape, {spec.channels});
    if (!wide) {
      throw Error(fmt::format("coordinates of shape {} do not broadcast with the {} channels of {}",
                              to_string(shape), spec.channels, to_string(texture)),
                  "give the coordinates a last axis with [..., None]");
    }
    shape = *wide;
    if (layout.empty() && shape.size() == 3) layout = "HWC";
  }
  if (spec.layer_axis >= 0) {
    const auto batch = spec.layers;
    if (shape.size() < 4 && !(layout.starts_with('N') && shape.size() > 1)) {
      shape.insert(shape.begin(), 1);
      layout = layout.empty() || layout.contains('N') ? "" : "N" + layout;
    }
    if (shape[0] != batch && shape[0] != 1 && batch != 1) {
      throw Error(fmt::format("coordinates of shape {} do not match the batch of {} in {}",
                              to_string(shape), batch, to_string(texture)),
                  "their first axis must be the batch's, or 1");
    }
    if (shape[0] == 1) shape[0] = batch;
    if (layout.empty() && shape.size() == 4) layout = "NHWC";
  }
  result.layout = layout;
  return shape;
}

NodeId border_of(Context& context, const SamplerValues& options, const SampleSpec& spec,
                 DType type) {
  const auto* modes = spec.sampler.address;
  if (!options.contains("border") ||
      std::find(modes, modes + spec.sampler.dimensions, kernels::Address::border) ==
          modes + spec.sampler.dimensions) {
    return context.graph.number(0, type);
  }
  const Array border = context.array(options.at("border"));
  const auto count = element_count(context.shape(border));
  const auto channels = spec.texture.channels;
  if (count != 1 && count != channels) {
    throw Error(fmt::format("the border has {} values, but the texture has {} channel{}", count,
                            channels, channels == 1 ? "" : "s"),
                "give one number, or one for each channel");
  }
  return context.graph.reshape(convert(context, border, type).node,
                               count == 1 ? Shape{} : Shape{count});
}

void record(const Call& call, const Array& texture, SampleTrace trace) {
  Checked& out = call.context.out;
  const auto index =
      std::ranges::find(out.samples, call.span, &SampleCall::call) - out.samples.begin();
  if (index == std::ssize(out.samples)) {
    const Span text = call.argument("t").span;
    out.samples.push_back({call.span, out.text.substr(text.begin, text.end - text.begin),
                           texture.input, trace.spec.sampler.dimensions, trace.names});
    for (const auto& option : written_options(call))
      out.samples.back().explicit_options.push_back(option.first);
  }
  trace.call = static_cast<int>(index);
  out.sample_traces.push_back(std::move(trace));
}

Value sample(const Call& call) {
  Context& context = call.context;
  auto& graph = context.graph;
  const Array texture = call.array("t");
  if (call.has("z") && !call.has("y")) throw Error("sample has z but no y");
  std::vector<Array> coordinates = {call.array("x")};
  for (const auto* name : {"y", "z"}) {
    if (call.has(name)) coordinates.push_back(call.array(name));
  }
  const auto options = merge_options(
      context, texture.input < 0 ? SamplerValues{} : context.input_defaults[texture.input],
      written_options(call));
  const SamplerNames names = describe_sampler(context, options);

  SampleSpec spec;
  auto& sampler = spec.sampler;
  sampler.dimensions = static_cast<int>(coordinates.size());
  sampler.filter = graph::row_named<kernels::Filter>(names.filter).value;
  sampler.like = graph::row_named<kernels::Like>(names.like).value;
  sampler.antialias = names.antialias;
  if (call["address"].is(Value::Kind::tuple) &&
      std::ssize(*call["address"].items) < sampler.dimensions) {
    throw Error(fmt::format("`address` needs one mode, or one for each of the {} coordinates",
                            sampler.dimensions),
                {}, call.argument("address").span);
  }
  for (int axis = 0; axis < sampler.dimensions; ++axis) {
    sampler.address[axis] = graph::row_named<kernels::Address>(names.address[axis]).value;
  }
  spec.texture = describe_texture(context, texture, sampler.dimensions);
  Array result;
  Shape shape = result_shape(context, context.shape(texture), spec.texture, coordinates, result);

  const auto stored = stored_form(graph, texture.node);
  if (stored) spec.texture.format = kernels::Format::unorm;
  const DType real = context.dtype(texture) == DType::float64 ? DType::float64 : DType::float32;
  const DType type = sampler.filter == kernels::Filter::nearest ? context.dtype(texture) : real;
  const bool preset = sampler.like != kernels::Like::exact;
  // Presets and antialiasing work in floats, which must hold any texel that `nearest` returns.
  const bool wide = is_integer(type) && size_of(type) > 2;
  const DType working = !preset && !sampler.antialias ? type : wide ? DType::float64 : real;
  const bool has_a = sampler.filter == kernels::Filter::cubic && options.contains("cubic_a");
  SampleRequest request{.spec = spec,
                        .value = texture.node,
                        .texture = stored.value_or(texture.node),
                        .border = border_of(context, options, spec, working),
                        .cubic_a = has_a
                                       ? graph.cast(context.array(options.at("cubic_a")).node, real)
                                       : graph.number(-0.5, real),
                        .coords = graph::row_named<graph::Coords>(names.coords).value,
                        .shape = std::move(shape),
                        .layout = result.layout,
                        .has_cubic_a = has_a};

  // Coordinates lose no precision, and weak ones take that of the others.
  DType precision = std::ranges::all_of(coordinates, &Array::weak) ? DType::float64 : real;
  for (const Array& a : coordinates)
    precision = a.weak ? precision : promote(precision, context.dtype(a));
  for (const Array& a : coordinates) request.coordinates.push_back(graph.cast(a.node, precision));
  SampleTrace trace{.texture = texture.node,
                    .coordinates = request.coordinates,
                    .spec = spec,
                    .names = names,
                    .stored = graph[request.texture].dtype};
  const Sampled sampled = preset              ? sample_with_preset(context, std::move(request))
                          : sampler.antialias ? sample_antialiased(context, std::move(request))
                                              : request.sample(graph, request.indices(graph));
  result.node = graph.cast(sampled.result, type);
  trace.node = sampled.sample;
  trace.result = result.node;
  record(call, texture, std::move(trace));
  return result;
}

}  // namespace

void add_sample(Builtins& table) {
  table.push_back({fmt::format("sample(t, x, y=None, z=None, {})", sampler_parameters()),
                   "Reads the array t at any coordinates, through an address mode and a filter.",
                   sample});
}

}  // namespace texelscope::language
