// The formulas are those of ITU-T H.273.
#include "engine/images/planes.h"

#include <algorithm>

namespace texelscope::io {
namespace {

// The other sample that a pixel lies nearest to; its own, where there is one a pixel.
std::int64_t neighbour(std::int64_t pixel, bool is_halved, std::int64_t count) {
  return is_halved ? std::clamp<std::int64_t>(pixel / 2 + (pixel % 2 ? 1 : -1), 0, count - 1)
                   : pixel;
}

template <class Sample>
double interpolate(const Plane& plane, std::int64_t x, std::int64_t y) {
  const auto along = [&](std::int64_t row) {
    const auto* samples = reinterpret_cast<const Sample*>(plane.first + row * plane.pitch);
    return 3 * samples[x >> plane.is_half_wide] +
           samples[neighbour(x, plane.is_half_wide, plane.size.width)];
  };
  return (3 * along(y >> plane.is_half_high) +
          along(neighbour(y, plane.is_half_high, plane.size.height))) /
         16.0;
}

template <class Sample>
void convert_rows(std::span<const Plane> planes, const YCbCr& coding, const Window& area,
                  const Picture& picture) {
  const double top = (1 << planes[0].bits) - 1;
  const double unit = 1 << (planes[0].bits - 8);
  const double black = coding.video_range ? 16 * unit : 0;
  const double luma_scale = coding.video_range ? top / (219 * unit) : 1;
  const double chroma_scale = coding.video_range ? top / (224 * unit) : 1;
  const double green = 1 - coding.red - coding.blue;
  for (auto y = area.y; y < area.y + area.height; ++y) {
    const auto* lumas = reinterpret_cast<const Sample*>(planes[0].first + y * planes[0].pitch);
    for (auto x = area.x; x < area.x + area.width; ++x) {
      auto* to = reinterpret_cast<Sample*>(picture.at(x - area.x, y - area.y));
      const auto put = [&](double value) { *to++ = std::clamp(value + 0.5, 0.0, top); };
      const double luma = (lumas[x] - black) * luma_scale;
      if (planes.size() < 3) {
        put(luma);
      } else {
        const auto primary = [&](const Plane& chroma, double share) {
          const double difference = (interpolate<Sample>(chroma, x, y) - 128 * unit) * chroma_scale;
          return luma + 2 * (1 - share) * difference;
        };
        const double blue = primary(planes[1], coding.blue);
        const double red = primary(planes[2], coding.red);
        put(red);
        put((luma - coding.red * red - coding.blue * blue) / green);
        put(blue);
      }
      if (planes.size() % 2 == 0) put(interpolate<Sample>(planes.back(), x, y));
    }
  }
}

}  // namespace

void convert_planes(std::span<const Plane> planes, const YCbCr& coding, const Window& area,
                    const Picture& picture) {
  const auto convert =
      planes[0].bits > 8 ? convert_rows<std::uint16_t> : convert_rows<std::uint8_t>;
  convert(planes, coding, area, picture);
}

}  // namespace texelscope::io
