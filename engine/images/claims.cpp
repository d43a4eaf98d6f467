// Reads only as far as the width and the height.
#include "engine/images/claims.h"

#include <bit>
#include <cstdlib>

namespace texelscope::io {
namespace {

std::optional<Size> jpeg_size(std::istream& stream) {
  const auto word = [&](std::streamoff at) {
    return std::byteswap(read_at<std::uint16_t>(stream, at));
  };
  if (word(0) != 0xFFD8) return std::nullopt;
  for (std::streamoff at = 2;;) {
    const auto marker = word(at);
    if (marker < 0xFF00) return std::nullopt;
    const bool is_table = marker == 0xFFC4 || marker == 0xFFC8 || marker == 0xFFCC;
    if (marker >> 4 == 0xFFC && !is_table) return Size{word(at + 7), word(at + 5)};
    at += marker == 0xFFFF ? 1 : 2 + word(at + 2);
  }
}

}  // namespace

std::optional<Size> claimed_size(std::string_view format, std::istream& stream) {
  if (format == "jpeg") return jpeg_size(stream);
  if (format == "bmp" && read_at<std::uint16_t>(stream, 0) == 0x4D42 &&  // "BM"
      read_at<std::uint32_t>(stream, 14) >= 40) {
    return Size{read_at<std::int32_t>(stream, 18),
                std::abs(std::int64_t{read_at<std::int32_t>(stream, 22)})};
  }
  return std::nullopt;
}

}  // namespace texelscope::io
