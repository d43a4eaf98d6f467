// Shapes, and layouts: the names of their axes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace texelscope {

inline constexpr int max_rank = 8;

using Shape = std::vector<std::int64_t>;

/// One capital letter an axis, such as "HWC" or "NCHW"; empty when the axes have no names.
using Layout = std::string;

/// Throws Error for a negative size, too many axes, or more than 2^56 elements.
std::int64_t element_count(const Shape& shape);

/// As Python prints a tuple: "()", "(3,)", "(2, 3)".
std::string to_string(const Shape& shape);

/// Row-major strides, in elements.
Shape dense_strides(const Shape& shape);

/// Throws Error unless `layout` is empty or names each axis of `shape` once.
void check_layout(std::string_view layout, const Shape& shape);

}  // namespace texelscope
