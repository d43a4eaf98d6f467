// A rectangle of a frame, in the formats that browsers decode.
#pragma once

#include <cstdint>
#include <string>

namespace texelscope::serve {

/// Pixels of four bytes, of which the last is left out.
struct Pixels {
  const std::uint8_t* first;
  int width, height;
  int pitch;  // in bytes
};

/// Both throw Error.
std::string to_jpeg(const Pixels& pixels, int quality);
std::string to_png(const Pixels& pixels);

}  // namespace texelscope::serve
