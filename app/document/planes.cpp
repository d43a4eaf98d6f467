#include "app/document/planes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "engine/core/picture_axes.h"

namespace texelscope::document {

Axes axes_of(const Shape& shape, const Layout& layout) {
  const int rank = static_cast<int>(shape.size());
  const auto [y, x, channel] = picture_axes(shape, layout);
  Axes axes{y, x, channel};
  for (int axis = 0; axis < rank; ++axis) {
    if (axis != axes.y && axis != axes.x && shape[axis] > (axis == axes.channel ? 4 : 1)) {
      axes.sliced.push_back(axis);
    }
  }
  return axes;
}

Shape index_of(const Shape& shape, const Axes& axes, const Slices& slices, std::int64_t x,
               std::int64_t y, int channel) {
  Shape index(shape.size());
  for (const int axis : axes.sliced) index[axis] = std::clamp(slices[axis], {}, shape[axis] - 1);
  if (axes.y >= 0) index[axes.y] = y;
  if (axes.x >= 0) index[axes.x] = x;
  if (axes.channel >= 0) index[axes.channel] += channel;
  return index;
}

display::Plane plane_of(const Tensor& tensor, const Slices& slices) {
  const Axes axes = axes_of(tensor.shape(), tensor.layout());
  const Shape first = index_of(tensor.shape(), axes, slices, 0, 0, 0);
  const auto size = [&](int axis) { return axis < 0 ? 1 : tensor.shape()[axis]; };
  const auto stride = [&](int axis) { return axis < 0 ? 0 : tensor.strides()[axis]; };
  const char* data = tensor.data<char>();
  for (int axis = 0; axis < tensor.rank(); ++axis) data += first[axis] * stride(axis);
  std::int64_t channels = size(axes.channel);
  if (channels > 4) channels = std::min<std::int64_t>(3, channels - first[axes.channel]);
  return {.data = data,
          .width = size(axes.x),
          .height = size(axes.y),
          .x_stride = stride(axes.x),
          .y_stride = stride(axes.y),
          .channel_stride = stride(axes.channel),
          .channels = static_cast<int>(channels),
          .type = static_cast<int>(tensor.dtype()),
          .element_size = static_cast<int>(size_of(tensor.dtype())),
          .device = tensor.device() == Device::cuda ? tensor.ordinal() : -1};
}

std::string brief_type(const Shape& shape, DType dtype) {
  const std::string type = dtype == DType::boolean
                               ? "bool"
                               : fmt::format("{}{}", name_of(dtype).front(), size_of(dtype) * 8);
  return shape.empty() ? type : fmt::format("{} {}", fmt::join(shape, "×"), type);
}

Tensor thumbnail(const Tensor& tensor, int side) {
  if (tensor.size() == 0) return {{1, 1, 4}, "HWC", DType::uint8};
  const display::Plane plane = plane_of(tensor);
  const long long longest = std::max(plane.width, plane.height);
  const auto shrunk = [&](long long size) { return std::clamp(size * side / longest, 1LL, size); };
  const long long width = shrunk(plane.width), height = shrunk(plane.height);
  const double white = tensor.dtype() == DType::uint8    ? 255
                       : tensor.dtype() == DType::uint16 ? 65535
                                                         : 1;
  Tensor result({height, width, 4}, "HWC", DType::uint8);
  auto* byte = result.data<std::uint8_t>();
  constexpr int taps = 4;  // a side
  for (long long y = 0; y < height; ++y) {
    for (long long x = 0; x < width; ++x) {
      for (int c = 0; c < 4; ++c, ++byte) {
        const int channel = plane.channels == 1 && c < 3 ? 0 : c;
        if (channel >= plane.channels) {
          *byte = c == 3 ? 255 : 0;
          continue;
        }
        double sum = 0;
        for (int tap = 0; tap < taps * taps; ++tap) {
          sum += display::element<double>(
              plane, (x * taps + tap % taps) * plane.width / (width * taps),
              (y * taps + tap / taps) * plane.height / (height * taps), channel);
        }
        write_element(DType::uint8, byte, sum / (taps * taps) / white * 255 + 0.5);
      }
    }
  }
  return result;
}

}  // namespace texelscope::document
