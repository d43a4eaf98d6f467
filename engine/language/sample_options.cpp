// Checking and merging sampler options.
#include "engine/language/sample_options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "engine/language/help.h"

namespace texelscope::language {
namespace {

constexpr std::string_view option_names[] = {"address", "filter",    "border", "coords",
                                             "like",    "antialias", "cubic_a"};
constexpr std::string_view addresses[] = {"clamp",      "wrap",        "mirror",
                                          "reflect101", "mirror_once", "border"};
constexpr std::string_view filters[] = {"linear",  "nearest",  "cubic",
                                        "bspline", "mitchell", "lanczos3"};
constexpr std::string_view conventions[] = {"index", "texel", "normalized",
                                            "unit",  "ndc",   "ndc_corners"};
constexpr std::string_view presets[] = {"exact", "cuda", "opencv", "torch", "scipy", "cvcuda"};

// What other libraries call ours.
constexpr std::pair<std::string_view, std::string_view> foreign_names[] = {
    {"repeat", "wrap"},   {"edge", "clamp"},       {"replicate", "clamp"},  {"constant", "border"},
    {"zeros", "border"},  {"symmetric", "mirror"}, {"bilinear", "linear"},  {"trilinear", "linear"},
    {"bicubic", "cubic"}, {"point", "nearest"},    {"lanczos", "lanczos3"}, {"pytorch", "torch"},
    {"cv2", "opencv"}};

std::vector<Value> items_of(const Value& value) {
  return value.is(Value::Kind::tuple) ? *value.items : std::vector{value};
}

// A constant's value or a param's first one; 0 for what only a run can tell.
double initial_value(Context& context, const Value& value) {
  const Array a = context.array(value);
  const auto& node = context.graph[a.node];
  if (node.kind != graph::Kind::argument) return context.known(a).value_or(0);
  std::vector<double> arguments = {context.out.time};
  for (const auto& param : context.out.params) {
    arguments.insert(arguments.end(), param.value.begin(), param.value.end());
  }
  return arguments[node.index];
}

}  // namespace

std::span<const std::string_view> option_values(std::string_view option) {
  if (option == "address") return addresses;
  if (option == "filter") return filters;
  if (option == "coords") return conventions;
  if (option == "like") return presets;
  return {};
}

int option_index(std::string_view option, std::string_view value) {
  const auto values = option_values(option);
  const auto found = std::ranges::find(values, value);
  if (found != values.end()) return static_cast<int>(found - values.begin());
  std::string hint = suggestion(value, values);
  for (const auto& [theirs, ours] : foreign_names) {
    if (value == theirs && std::ranges::contains(values, ours))
      hint = fmt::format("did you mean `{}`?", ours);
  }
  throw Error(fmt::format("`{}` has no value \"{:.40}\"", option, value),
              fmt::format("{}{}the choices are {}", hint, hint.empty() ? "" : " Else ",
                          fmt::join(values, ", ")));
}

void check_option(Context& context, std::string_view name, const Value& value) {
  const auto what = fmt::format("`{}`", name);
  if (name == "address") {
    const auto modes = items_of(value);
    if (modes.empty() || modes.size() > 3)
      throw Error("`address` takes one mode, or one for each of x, y and z");
    for (const auto& mode : modes) option_index(name, context.string(mode, what));
  } else if (name == "antialias") {
    context.constant_number(value, what);
  } else if (name == "border" || name == "cubic_a") {
    if (const Array a = context.array(value, what); context.rank(a) > (name == "border")) {
      throw Error(fmt::format("{} cannot have the shape {}", what, to_string(context.shape(a))),
                  name == "border" ? "give a number, or one for each channel" : "give one number");
    }
  } else if (std::ranges::contains(option_names, name)) {
    option_index(name, context.string(value, what));
  } else {
    throw Error(fmt::format("`sample` has no option {}", what), suggestion(name, option_names));
  }
}

SamplerValues written_options(const Call& call) {
  SamplerValues options;
  for (const auto name : option_names) {
    if (!call.has(name)) continue;
    options.emplace(name, call.at(name, [&](const Value& value) {
      check_option(call.context, name, value);
      return value;
    }));
  }
  return options;
}

SamplerValues merge_options(const Context& context, const SamplerValues& texture,
                            const SamplerValues& call) {
  SamplerValues merged = context.sampler_overrides;
  for (const auto* weaker : {&call, &texture, &context.sampler_defaults}) {
    merged.insert(weaker->begin(), weaker->end());
  }
  return merged;
}

SamplerNames describe_sampler(Context& context, const SamplerValues& options) {
  SamplerNames names;
  for (const auto& [name, value] : options) {
    if (name == "filter") names.filter = value.text;
    if (name == "coords") names.coords = value.text;
    if (name == "like") names.like = value.text;
    if (name == "antialias") names.antialias = initial_value(context, value) != 0;
    if (name == "cubic_a") names.cubic_a = initial_value(context, value);
    const auto items = items_of(value);
    if (name == "address") {
      for (std::size_t axis = 0; axis < 3; ++axis)
        names.address[axis] = items[std::min(axis, items.size() - 1)].text;
    } else if (name == "border") {
      names.border.clear();
      for (const auto& item : items) names.border.push_back(initial_value(context, item));
    }
  }
  return names;
}

}  // namespace texelscope::language
