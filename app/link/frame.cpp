#include "app/link/frame.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <ranges>

namespace texelscope::link {
namespace {

static_assert(static_cast<int>(Type::float64) == static_cast<int>(DType::float64) &&
              static_cast<int>(Type::bfloat16) == dtype_count);

std::string one_or_tuple(const std::vector<std::string>& items) {
  const bool alike = std::ranges::count(items, items.front()) == std::ssize(items);
  return alike ? items.front() : fmt::format("({})", fmt::join(items, ", "));
}

SamplerOptions sampler_of(const wire::Message& about, const Tensor& texels) {
  if (about.filter == wire::Filter::none) return {};
  SamplerOptions options{
      {"filter", about.filter == wire::Filter::linear ? "\"linear\"" : "\"nearest\""}};
  const Layout& layout = texels.layout();
  const std::size_t axes = layout.contains('D') ? 3 : layout == "WC" || layout == "NWC" ? 1 : 2;
  constexpr const char* modes[] = {"wrap", "clamp", "mirror", "border"};
  std::vector<std::string> addresses, border;
  for (const wire::Address mode : std::span(about.address, axes))
    addresses.push_back(fmt::format("\"{}\"", modes[static_cast<int>(mode)]));
  options["address"] = one_or_tuple(addresses);

  const std::int64_t channels = layout.ends_with('C') ? texels.shape().back() : 1;
  for (const float value : std::span(about.border, std::clamp<std::int64_t>(channels, 1, 4)))
    border.push_back(std::isnan(value) ? "nan" : fmt::to_string(value));
  if (std::string colour = one_or_tuple(border); colour != "0") options["border"] = colour;
  return options;
}

}  // namespace

bool is_printable(std::string_view text) {
  std::string plain(text);
  std::erase_if(plain, [](char c) { return c == '"' || c == '\\'; });
  return fmt::format("{:?}", plain).size() == plain.size() + 2;  // nothing had to be escaped
}

Requirements requirements_of(const wire::Message& about) {
  const std::string_view name = wire::text_in(about.name);
  const char* fault = is_printable(name) ? wire::fault_in(about) : "its name is not plain text";
  if (fault) throw Error(fmt::format("{:?} is no array: {}", name, fault));
  return requirements(
      Shape(about.shape, about.shape + about.rank), Layout(wire::text_in(about.layout)),
      about.type == Type::bfloat16 ? DType::uint16 : static_cast<DType>(about.type));
}

Frame frame_of(const wire::Message& about, Tensor tensor) {
  SamplerOptions sampler = sampler_of(about, tensor);
  const bool bfloat16 = about.type == Type::bfloat16;
  const bool scales = about.type == Type::uint8 || about.type == Type::uint16;
  return {about, {{std::move(tensor), scales && about.normalize}, bfloat16, std::move(sampler)}};
}

Frame frame_of(const std::string& name, const Asset& asset) {
  const Tensor& tensor = asset.tensor;
  wire::Message about{.type = static_cast<Type>(tensor.dtype()),
                      .rank = static_cast<std::uint8_t>(tensor.rank()),
                      .normalize = asset.normalize};
  if (!wire::set_text(about.name, name)) throw Error("a name is longer than 240 bytes");
  wire::set_text(about.layout, tensor.layout());
  std::ranges::copy(tensor.shape(), about.shape);
  requirements_of(about);
  return frame_of(about, tensor);
}

Asset as_asset(const LiveArray& array) {
  const Tensor stored = array.asset.tensor.to_host();
  if (!array.bfloat16) return {stored, array.asset.normalize};
  const Tensor wide(stored.shape(), stored.layout(), DType::float32);
  std::ranges::transform(std::span(stored.data<std::uint16_t>(), stored.size()), wide.data<float>(),
                         [](std::uint32_t half) { return std::bit_cast<float>(half << 16); });
  return {wide};
}

bool is_same_kind(const Frame& a, const Frame& b) {
  const Asset &first = a.array.asset, &second = b.array.asset;
  return a.about.type == b.about.type && first.tensor.shape() == second.tensor.shape() &&
         first.tensor.layout() == second.tensor.layout() && first.normalize == second.normalize &&
         a.array.sampler == b.array.sampler;
}

std::shared_ptr<const Frame> frame_named(const Frames& frames, const std::string& name) {
  if (const auto found = frames.find(name); found != frames.end()) return found->second;
  constexpr std::size_t listed = 8;
  throw Error(
      fmt::format("no program has shown {:?} yet", name.substr(0, 240)),
      frames.empty()
          ? "call ts.show(array, name) in Python, or texelscope::show(name, ...) in C++"
          : fmt::format("the live arrays are {:?}{}",
                        fmt::join(std::views::keys(frames) | std::views::take(listed), ", "),
                        frames.size() > listed ? ", and more" : ""));
}

}  // namespace texelscope::link
