// Colour look-up tables in the .cube format of Adobe and DaVinci Resolve.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/io/formats.h"
#include "engine/io/text.h"

namespace texelscope::io {
namespace {

using Words = std::vector<std::string_view>;

template <std::size_t Count>
std::array<double, Count> numbers(std::span<const std::string_view> words, std::size_t line) {
  if (words.size() != Count) {
    throw Error(fmt::format("line {} should have {} number{}, not {}", line, Count,
                            Count == 1 ? "" : "s", words.size()));
  }
  std::array<double, Count> values{};
  for (std::size_t i = 0; i < Count; ++i) {
    const auto value = parse_number(words[i]);
    if (!value) throw Error(fmt::format("line {}: {} is not a number", line, excerpt(words[i])));
    values[i] = *value;
  }
  return values;
}

struct CubeHeader {
  Shape shape;
  std::array<std::array<double, 3>, 2> domain = {{{0, 0, 0}, {1, 1, 1}}};

  // Keywords that do not bear on the values, such as TITLE, are skipped.
  void read(const Words& words, std::size_t line) {
    const auto keyword = lowercase(words[0]);
    const auto rest = std::span(words).subspan(1);
    if (keyword == "lut_3d_size" || keyword == "lut_1d_size") {
      if (!shape.empty()) {
        throw Error(fmt::format("line {} declares a second table", line),
                    "bake the shaper into the 3D table, or save each in a file of its own");
      }
      const double size = numbers<1>(rest, line)[0];
      if (!(size >= 2 && size <= 65536) || size != std::floor(size)) {
        throw Error(fmt::format("line {}: a table's size is from 2 to 65536, not {}", line, size));
      }
      shape.assign(keyword == "lut_3d_size" ? 3 : 1, static_cast<std::int64_t>(size));
      shape.push_back(3);
    } else if (keyword == "domain_min" || keyword == "domain_max") {
      domain[keyword == "domain_max"] = numbers<3>(rest, line);
    } else if (keyword == "lut_3d_input_range" || keyword == "lut_1d_input_range") {
      const auto range = numbers<2>(rest, line);
      domain[0].fill(range[0]);
      domain[1].fill(range[1]);
    }
  }
};

}  // namespace

Loaded read_cube(std::string_view text) {
  CubeHeader header;
  std::vector<float> values;
  Words words;
  Lines lines(text);
  while (const auto line = lines.next()) {
    split_words(line->substr(0, line->find('#')), words);
    if (words.empty()) continue;
    if (values.empty() && !parse_number(words[0])) {
      header.read(words, lines.number());
    } else {
      for (const double value : numbers<3>(words, lines.number())) values.push_back(value);
    }
  }
  if (header.shape.empty()) throw Error("it has no LUT_3D_SIZE line, so it is not a .cube table");
  if (element_count(header.shape) != std::ssize(values)) {
    throw Error(fmt::format("a table of size {} has {} rows, and this one has {}", header.shape[0],
                            element_count(header.shape) / 3, values.size() / 3));
  }
  // Red changes fastest in the file, so red is x, green is y and blue is z.
  const Tensor table(header.shape, header.shape.size() == 4 ? "DHWC" : "WC", DType::float32);
  std::ranges::copy(values, table.data<float>());
  return {{table}, {.format = "cube", .domain = header.domain}};
}

}  // namespace texelscope::io
