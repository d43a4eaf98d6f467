// Which axes of a value are a picture's rows, columns and channels.
#pragma once

#include <algorithm>

#include "engine/core/shape.h"

namespace texelscope {

/// Each is an axis, or -1 for none.
struct PictureAxes {
  int y = -1;
  int x = -1;
  int channel = -1;
};

/// Of the axes H and W, whichever comes first is the rows, so a transposed image looks transposed.
/// Without those names they are the last two axes, or the two before a short last one.
inline PictureAxes picture_axes(const Shape& shape, const Layout& layout) {
  const auto named = [&](char name) {
    return layout.contains(name) ? static_cast<int>(layout.find(name)) : -1;
  };
  const int h = named('H'), w = named('W');
  if (h >= 0 && w >= 0) return {std::min(h, w), std::max(h, w), named('C')};
  if (h >= 0 || w >= 0) return {h, w, named('C')};
  const int rank = static_cast<int>(shape.size());
  const bool channels =
      rank >= 3 &&
      (shape.back() <= 4 ||
       (shape.back() <= 16 && shape.back() < std::min(shape[rank - 3], shape[rank - 2])));
  const int x = rank - (channels ? 2 : 1);
  return {x > 0 ? x - 1 : -1, x, channels ? rank - 1 : -1};
}

}  // namespace texelscope
