// Channels by their letters, as in `img.bgr` and `p.xy = q`.
#include <fmt/format.h>

#include "engine/language/elementwise.h"
#include "engine/language/indexing.h"

namespace texelscope::language {
namespace {

std::vector<int> channels_of(Context& context, const Array& base, std::string_view name) {
  const auto count = context.shape(base)[context.channel_axis(base)];
  std::vector<int> channels;
  for (const char letter : name) {
    channels.push_back(static_cast<int>(std::string_view("rgbaxyzw").find(letter) % 4));
    if (channels.back() >= count) {
      throw Error(fmt::format("`.{}` needs channel {}, but the shape {} has only {}", name,
                              channels.back(), to_string(context.shape(base)), count),
                  "add channels with vec(...)");
    }
  }
  return channels;
}

}  // namespace

bool is_swizzle(std::string_view name) {
  return name.size() <= 4 && (name.find_first_not_of("rgba") == std::string_view::npos ||
                              name.find_first_not_of("xyzw") == std::string_view::npos);
}

Array swizzle(Context& context, const Array& base, std::string_view name) {
  const auto channels = channels_of(context, base, name);
  const int axis = context.channel_axis(base);
  const int step = channels.size() > 1 ? channels[1] - channels[0] : 1;
  bool even = true;
  std::vector<NodeId> parts;
  for (std::size_t i = 0; i < channels.size(); ++i) {
    even &= channels[i] == channels[0] + static_cast<int>(i) * step;
    parts.push_back(context.graph.slice(base.node, axis, channels[i], 1));
  }
  Array result = base;
  result.node = even ? context.graph.slice(base.node, axis, channels[0], std::ssize(channels), step)
                     : context.graph.concat(std::move(parts), axis);
  return result;
}

Array assign_swizzle(Context& context, const Array& base, std::string_view name,
                     const Array& value) {
  auto& graph = context.graph;
  const auto channels = channels_of(context, base, name);
  const int axis = context.channel_axis(base);
  const Array part = swizzle(context, base, name);
  if (value.layout.ends_with("HW"))
    broadcast_together(context, std::array{part, value}, "an assignment");
  const NodeId source = fit_to_part(context, value, base, context.shape(part));
  Array result{base.node, base.weak && value.weak, base.layout};
  for (std::size_t i = 0; i < channels.size(); ++i) {
    std::vector<graph::AxisMap> region(context.rank(base));
    region[axis].start = channels[i];
    result.node =
        graph.update(result.node, graph.slice(source, axis, static_cast<int>(i), 1), region);
  }
  return result;
}

}  // namespace texelscope::language
