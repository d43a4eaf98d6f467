// Which axes of a value are a picture's rows, columns and channels.
#pragma once

#include "engine/core/shape.h"

namespace texelscope::inspect {

/// Each is an axis, or -1 for none.
struct PictureAxes {
  int y = -1;
  int x = -1;
  int channel = -1;
};

/// By name; else the last axes, of which a third one of four or fewer is the channels.
inline PictureAxes picture_axes(const Shape& shape, const Layout& layout) {
  const auto named = [&](char name) {
    return layout.contains(name) ? static_cast<int>(layout.find(name)) : -1;
  };
  if (layout.contains('H') || layout.contains('W')) return {named('H'), named('W'), named('C')};
  const int rank = static_cast<int>(shape.size());
  const bool channels = rank >= 3 && shape.back() <= 4;
  const int x = rank - (channels ? 2 : 1);
  return {x > 0 ? x - 1 : -1, x, channels ? rank - 1 : -1};
}

}  // namespace texelscope::inspect
