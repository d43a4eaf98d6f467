// Which axes of a tensor are its rows, columns and channels, and which get a slider.
#pragma once

#include <array>

#include "engine/core/tensor.h"
#include "kernels/plane.h"

namespace texelscope::document {

/// The index shown along each axis that has a slider. They are clamped where they are used.
using Slices = std::array<std::int64_t, max_rank>;

/// Each is an axis, or -1 for none.
struct Axes {
  int y = -1;
  int x = -1;
  int channel = -1;
  /// With more than four channels the channel axis is here too, and picks the first of three.
  std::vector<int> sliced = {};
};

Axes axes_of(const Shape& shape, const Layout& layout);

/// It points into `tensor`.
display::Plane plane_of(const Tensor& tensor, const Slices& slices = {});

/// The index in a tensor of a pixel's channel.
Shape index_of(const Shape& shape, const Axes& axes, const Slices& slices, std::int64_t x,
               std::int64_t y, int channel);

/// A whole row or column.
struct Line {
  bool is_row = true;
  std::int64_t index = 0;  // clamped where it is used
  bool operator==(const Line&) const = default;
};

/// "512×768×3 f32"; "f64" for a scalar.
std::string brief_type(const Shape& shape, DType dtype);

/// (H, W, 4) uint8 with no side over `side`, of a host tensor; a blank for one with no elements.
Tensor thumbnail(const Tensor& tensor, int side);

}  // namespace texelscope::document
