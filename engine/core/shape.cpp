// Counting, printing and checking shapes.
#include "engine/core/shape.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "engine/core/diagnostic.h"

namespace texelscope {

std::int64_t element_count(const Shape& shape) {
  if (shape.size() > max_rank) {
    throw Error(fmt::format("an array has at most {} axes, not {}", max_rank, shape.size()));
  }
  constexpr std::int64_t limit = std::int64_t{1} << 56;
  std::int64_t product = 1;  // of the sizes that are not 0, so that strides cannot overflow either
  for (const auto size : shape) {
    if (size < 0) throw Error(fmt::format("the shape {} has a negative size", to_string(shape)));
    if (size > limit / product) {
      throw Error(fmt::format("the shape {} has too many elements", to_string(shape)));
    }
    product *= std::max<std::int64_t>(size, 1);
  }
  return std::ranges::contains(shape, 0) ? 0 : product;
}

std::string to_string(const Shape& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

Shape dense_strides(const Shape& shape) {
  Shape strides(shape.size());
  std::int64_t stride = 1;
  for (auto axis = shape.size(); axis-- > 0;) {
    strides[axis] = stride;
    stride *= std::max<std::int64_t>(shape[axis], 1);
  }
  return strides;
}

void check_layout(std::string_view layout, const Shape& shape) {
  if (layout.empty()) return;
  for (const char name : layout) {
    if (name < 'A' || name > 'Z' || std::ranges::count(layout, name) > 1) {
      throw Error(fmt::format("\"{:.20}\" is not a layout", layout),
                  "give each axis its own capital letter, as in \"HWC\" or \"NCHW\"");
    }
  }
  if (layout.size() != shape.size()) {
    throw Error(fmt::format("the layout \"{}\" names {} axes, but the shape {} has {}", layout,
                            layout.size(), to_string(shape), shape.size()),
                "give one letter for each axis");
  }
}

}  // namespace texelscope
