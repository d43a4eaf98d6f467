// Checks exports early, and writes them.
#include "app/cli/exports.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/cli/command.h"

namespace texelscope::cli {
namespace {

DType to_depth(const std::string& text, const io::Format& format) {
  using enum DType;
  if (const auto type = dtype_named(text)) return *type;
  if (text == "8") return uint8;
  if (text == "16" && std::ranges::contains(format.depths, uint16)) return uint16;
  if (text == "16") return std::ranges::contains(format.depths, float16) ? float16 : uint16;
  if (text == "half") return float16;
  if (text == "32" || text == "float") return float32;
  if (text == "64" || text == "double") return float64;
  throw UsageError(fmt::format(
      "--depth: {:?} is not 8, 16, 32, 64, half, float, double or a type such as uint16", text));
}

}  // namespace

void settle_formats(std::span<Export> exports, const ExportSettings& settings) {
  const auto& [depth, quality] = settings;
  for (auto& item : exports) {
    if (item.prints()) continue;
    try {
      const std::filesystem::path path = item.path;
      const auto& format = io::export_format(path);
      item.options.quality = quality;
      if (!depth.empty()) item.options.depth = to_depth(depth, format);
      const Shape one_pixel = {1, 1, format.channels.empty() ? 1 : format.channels[0]};
      io::check_export(one_pixel, "", path, item.options);
    } catch (const Error& error) {
      throw UsageError(error.what());
    }
  }
}

std::vector<Output> outputs_for(const Program& program, std::span<const Export> exports) {
  std::vector<Output> outputs;
  for (const auto& item : exports) {
    const auto value = program.variable(item.name);
    if (!item.prints()) io::check_export(value.shape, value.layout, item.path, item.options);
    outputs.push_back({item.name});
  }
  return outputs;
}

std::string write_exports(std::span<const Export> exports, std::span<const Tensor> values,
                          std::optional<DType> input_depth) {
  std::string printed;
  for (std::size_t i = 0; i < exports.size(); ++i) {
    if (exports[i].prints()) {
      printed += to_string(values[i]) + '\n';
    } else {
      auto options = exports[i].options;
      options.input_depth = input_depth;
      io::save(values[i], exports[i].path, options);
    }
  }
  return printed;
}

}  // namespace texelscope::cli
