// The kinds of DDS file that OpenImageIO would misread.
#include <algorithm>
#include <array>
#include <bit>
#include <istream>

#include "engine/images/codecs.h"

namespace texelscope::io {
namespace {

struct DdsHeader {
  std::array<std::uint32_t, 20> unused;
  std::uint32_t flags;
  std::array<char, 4> code;
  std::uint32_t bits;
  std::array<std::uint32_t, 4> masks;
  std::array<std::uint32_t, 5> capabilities;
  // These follow only the code "DX10".
  std::uint32_t dxgi_format;
  std::uint32_t dimension;
  std::uint32_t miscellany;
  std::uint32_t layers;
};

constexpr std::uint32_t dds_has_code = 0x4;
constexpr std::uint32_t dds_volume = 0x200000;
constexpr std::uint32_t dx10_volume = 4;

// BC1 to BC7 but for signed BC4 and BC5, and the orders of four bytes.
constexpr std::array<std::uint32_t, 18> checked_dxgi_formats = {28, 29, 71, 72, 74, 75, 77, 78, 80,
                                                                83, 87, 88, 91, 93, 95, 96, 98, 99};
constexpr std::array<std::string_view, 7> checked_codes = {"DXT1", "DXT3", "DXT5", "ATI1",
                                                           "ATI2", "BC4U", "BC5U"};

}  // namespace

void check_dds(const ImageFile& file) {
  DdsHeader header{};
  file.stream.rdbuf()->sgetn(reinterpret_cast<char*>(&header), sizeof header);
  const std::string_view code(header.code.data(), header.flags & dds_has_code ? 4 : 0);
  const bool is_dx10 = code == "DX10";
  if (header.capabilities[1] & dds_volume || (is_dx10 && header.dimension == dx10_volume)) {
    throw_unread("a DDS volume");
  }
  if (is_dx10 && header.layers > 1 && file.page > 0) throw_unread("a later layer of a DDS array");
  const auto is_narrow = [](auto mask) { return std::popcount(mask) <= 8; };
  const bool is_checked = is_dx10 ? std::ranges::contains(checked_dxgi_formats, header.dxgi_format)
                          : code.empty() ? std::ranges::all_of(header.masks, is_narrow)
                                         : std::ranges::contains(checked_codes, code);
  if (!is_checked) throw_unread("a DDS file of deep, signed, float or premultiplied samples");
}

}  // namespace texelscope::io
