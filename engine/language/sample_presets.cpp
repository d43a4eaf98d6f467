// The `like` presets: what each library has, and the form in which its coordinates reach it.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "engine/language/help.h"
#include "engine/language/sample_request.h"
#include "engine/language/sample_spline.h"

namespace texelscope::language {
namespace {

using kernels::Address;
using kernels::Filter;
using kernels::Like;

struct Library {
  std::string_view name;
  int dimensions;
  std::vector<Filter> filters;
  std::vector<Address> addresses;
  std::vector<DType> types;
  std::vector<DType> nearest_types = {};  // that it has besides, without filtering
};

Library library_of(Like like) {
  using enum Address;
  using enum Filter;
  using enum DType;
  const std::vector five = {clamp, wrap, mirror, reflect101, border};
  switch (like) {
    case Like::cuda:
      return {"CUDA's texture unit",
              3,
              {linear, nearest},
              {clamp, wrap, mirror, border},
              {uint8, int8, uint16, int16, float16, float32},
              {int32, uint32}};
    case Like::opencv:
      return {"OpenCV's remap",
              2,
              {linear, nearest, cubic},
              five,
              {uint8, uint16, int16, float32, float64},
              {int8, int32}};
    case Like::torch:
      return {"PyTorch's grid_sample",
              3,
              {linear, nearest, cubic},
              {clamp, mirror, reflect101, border},
              {float16, float32, float64}};
    case Like::scipy:
      return {"SciPy's map_coordinates",
              3,
              {linear, nearest, cubic, bspline},
              five,
              {uint8, int8, uint16, int16, uint32, int32, uint64, int64, float32, float64}};
    default:
      return {"CV-CUDA's Remap", 2, {linear, nearest, cubic}, five, {uint8, float16, float32}};
  }
}

template <class Option>
void require(const Library& library, std::string_view option, Option value,
             const std::vector<Option>& offered) {
  if (std::ranges::contains(offered, value)) return;
  const auto all = option_values(option);
  std::vector<std::string_view> names;
  for (const auto each : offered) names.push_back(all[static_cast<int>(each)]);
  throw Error(
      fmt::format("{} has no {}=\"{}\"", library.name, option, all[static_cast<int>(value)]),
      fmt::format("it has {}; like=\"exact\" has them all", fmt::join(names, ", ")));
}

// Whether every element is 0 whatever the params are. Borders are numbers and tuples of them.
bool is_zero(const graph::Graph& graph, NodeId id) {
  const graph::Node& node = graph[id];
  if (node.kind == graph::Kind::constant) return graph::to_double(node.value, node.dtype) == 0;
  const bool moves = node.kind == graph::Kind::map
                         ? node.op == Op::cast
                         : node.kind == graph::Kind::view || node.kind == graph::Kind::concat;
  return moves &&
         std::ranges::all_of(node.operands, [&](NodeId part) { return is_zero(graph, part); });
}

void check_support(const graph::Graph& graph, const SampleRequest& request) {
  const auto& sampler = request.spec.sampler;
  const Library library = library_of(sampler.like);
  const auto lacks = [&](std::string_view what, std::string hint) {
    return Error(fmt::format("{} has no {}", library.name, what), std::move(hint));
  };
  if (sampler.antialias) throw lacks("antialias=True", "use like=\"exact\" with it");
  if (sampler.dimensions > library.dimensions) {
    throw lacks("3D sampling", "the presets with it are exact, cuda, torch and scipy");
  }
  require(library, "filter", sampler.filter, library.filters);
  for (int axis = 0; axis < sampler.dimensions; ++axis) {
    require(library, "address", sampler.address[axis], library.addresses);
    if (sampler.like != Like::cuda && sampler.address[axis] != sampler.address[0]) {
      throw lacks("separate address mode for each axis", "give one mode, or use like=\"exact\"");
    }
    if (sampler.like == Like::opencv && request.size(graph, axis) >= 32767) {
      throw lacks("images with a side of 32767 or more",
                  "slice the texture, or use another preset");
    }
  }
  const DType type = graph[sampler.like == Like::torch ? request.value : request.texture].dtype;
  if (!std::ranges::contains(library.types, type) &&
      !(sampler.filter == Filter::nearest && std::ranges::contains(library.nearest_types, type))) {
    throw lacks(
        fmt::format("{} sampling of {} texels",
                    option_values("filter")[static_cast<int>(sampler.filter)], name_of(type)),
        "convert the texture first: sample(float32(t), ...)");
  }
  if (sampler.like != Like::torch) return;
  if (sampler.dimensions == 3 && sampler.filter == Filter::cubic) {
    throw lacks("filter=\"cubic\" in 3D", "use linear, or like=\"exact\" with cubic_a=-0.75");
  }
  if (!is_zero(graph, request.border)) {
    throw lacks("border other than 0", "leave `border` out, or use like=\"exact\"");
  }
}

void cast_all(graph::Graph& graph, std::vector<NodeId>& nodes, DType type) {
  for (auto& node : nodes) node = graph.cast(node, type);
}

std::vector<NodeId> cuda_coordinates(Context& context, SampleRequest& request) {
  auto& graph = context.graph;
  auto& sampler = request.spec.sampler;
  const auto periodic = [](Address mode) {
    return mode == Address::wrap || mode == Address::mirror;
  };
  const bool repeats = std::ranges::any_of(sampler.address, periodic);
  if (request.coords == Coords::texel && repeats) {
    context.warn("CUDA turns wrap and mirror into clamp for coords=\"texel\"",
                 "use coords=\"normalized\" to keep the address mode");
    std::ranges::replace_if(sampler.address, periodic, Address::clamp);
  }
  sampler.normalized =
      request.coords != Coords::texel && (request.coords != Coords::index || repeats);
  if (request.coords == Coords::texel || request.coords == Coords::normalized)
    return request.coordinates;
  auto at = request.coords == Coords::ndc ? request.coordinates : request.indices(graph);
  for (int axis = 0; axis < sampler.dimensions; ++axis) {
    NodeId& x = at[axis];
    if (request.coords == Coords::ndc) {
      x = with_number(graph, Op::multiply, with_number(graph, Op::add, x, 1), 0.5);
      continue;
    }
    x = with_number(graph, Op::add, x, 0.5);
    const auto size = static_cast<double>(request.size(graph, axis));
    if (sampler.normalized) x = with_number(graph, Op::divide, x, size, true);
  }
  return at;
}

// The grid has the texture's type, and PyTorch scales it with one fused multiply-add.
std::vector<NodeId> torch_coordinates(graph::Graph& graph, SampleRequest request) {
  if (request.coords != Coords::ndc && request.coords != Coords::ndc_corners)
    return request.indices(graph);
  cast_all(graph, request.coordinates, graph[request.border].dtype);
  if (request.coords == Coords::ndc_corners) return request.indices(graph);
  for (auto& x : request.coordinates) {
    x = graph.cast(with_number(graph, Op::multiply, with_number(graph, Op::add, x, 1), 0.5),
                   DType::float64);
  }
  request.coords = Coords::normalized;
  return request.indices(graph);
}

// SciPy's cubic is a B-spline through coefficients that it solves for.
Sampled sample_scipy(graph::Graph& graph, SampleRequest request) {
  auto& sampler = request.spec.sampler;
  cast_all(graph, request.coordinates, DType::float64);
  auto at = request.indices(graph);
  const DType stored = graph[request.texture].dtype;
  const bool unorm = sampler.unorm;
  if (sampler.filter != Filter::cubic && (is_float(stored) || size_of(stored) <= 2)) {
    return request.sample(graph, at);
  }
  const double scale = !unorm ? 1 : stored == DType::uint8 ? 255 : 65535;
  request.texture = graph.cast(request.texture, DType::float64);
  request.border =
      graph.cast(with_number(graph, Op::multiply, request.border, scale), DType::float64);
  sampler.unorm = false;
  if (sampler.filter == Filter::cubic) {
    request.texture = spline_coefficients(graph, request, stored);
    sampler.filter = Filter::bspline;
    for (auto& x : at) x = with_number(graph, Op::add, x, spline_padding(sampler.address[0]));
  }
  const NodeId node = request.sample(graph, at).sample;
  if (is_float(stored)) return {node, node};
  const NodeId half = graph.map(Op::copysign, {graph.number(0.5, DType::float64), node});
  const NodeId whole = graph.cast(graph.map(Op::add, {node, half}), stored);
  if (!unorm) return {node, whole};
  return {node, graph.map(stored == DType::uint8 ? Op::unorm8 : Op::unorm16,
                          {graph.cast(whole, DType::float32)})};
}

}  // namespace

Sampled sample_with_preset(Context& context, SampleRequest request) {
  auto& graph = context.graph;
  check_support(graph, request);
  const Like like = request.spec.sampler.like;
  const bool steep = like == Like::opencv || like == Like::torch;
  const DType real = graph[request.cubic_a].dtype;
  const auto asked = context.known({request.cubic_a});
  if (request.has_cubic_a && (like == Like::scipy || asked != (steep ? -0.75 : -0.5))) {
    context.warn(
        fmt::format("{} has a cubic of its own, so `cubic_a` is ignored", library_of(like).name),
        "use like=\"exact\" to choose it");
  }
  request.cubic_a = graph.number(steep ? -0.75 : -0.5, real);
  if (like == Like::scipy) return sample_scipy(graph, std::move(request));

  if (const DType stored = graph[request.texture].dtype;
      is_integer(stored) && size_of(stored) > 2) {
    request.texture = graph.cast(request.texture, DType::float64);
    request.border = graph.map(Op::rint, {request.border});
  }
  auto at = like == Like::cuda    ? cuda_coordinates(context, request)
            : like == Like::torch ? torch_coordinates(graph, request)
                                  : request.indices(graph);
  cast_all(graph, at, like == Like::torch ? real : DType::float32);
  return request.sample(graph, at);
}

}  // namespace texelscope::language
