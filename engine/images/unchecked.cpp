// Refuses the kinds of DDS, DPX, Photoshop and TGA file that OpenImageIO misreads, or that no test
// checks.
#include <algorithm>
#include <array>
#include <bit>

#include "engine/images/claims.h"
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

void check_dds(const ImageFile& file) {
  const auto header = read_at<DdsHeader>(file.stream, 0);
  const std::string_view code(header.code.data(), header.flags & dds_has_code ? 4 : 0);
  const bool is_dx10 = code == "DX10";
  if (header.capabilities[1] & dds_volume || (is_dx10 && header.dimension == dx10_volume)) {
    throw_unread("a DDS volume");
  }
  if (is_dx10 && header.layers > 1 && file.page > 0) throw_unread("a later layer of a DDS array");
  if (code.empty() && header.bits < 32 && std::ranges::max(header.masks) >> header.bits != 0) {
    throw_unread("a DDS file whose masks lie outside its pixels");
  }
  const auto is_narrow = [](auto mask) { return std::popcount(mask) <= 8; };
  const bool is_checked = is_dx10 ? std::ranges::contains(checked_dxgi_formats, header.dxgi_format)
                          : code.empty() ? std::ranges::all_of(header.masks, is_narrow)
                                         : std::ranges::contains(checked_codes, code);
  if (!is_checked) throw_unread("a DDS file of deep, signed, float or premultiplied samples");
}

void check_dpx(const ImageFile& file) {
  const bool is_big_endian = read_at<char>(file.stream, 0) == 'S';
  const auto field = [&]<class T>(T, std::streamoff at) -> std::int64_t {
    const auto value = read_at<T>(file.stream, at);
    return is_big_endian ? std::byteswap(value) : value;
  };
  const bool is_turned = field(std::uint16_t{}, 768) >= 4;
  const auto width = field(std::uint32_t{}, 772);
  const bool is_signed = field(std::uint32_t{}, 780) == 1;
  const auto colours = field(std::uint8_t{}, 800);
  const auto bits = field(std::uint8_t{}, 803);
  const bool fills_words = field(std::uint16_t{}, 804) == 1;
  const bool has_runs = field(std::uint16_t{}, 806) == 1;
  const int channels = colours == 6 ? 1 : colours == 50 ? 3 : colours == 51 ? 4 : 0;
  if (channels == 0 || is_signed || has_runs || is_turned || file.page > 0) {
    throw_unread("a DPX file that is not plain grey, RGB or RGBA in rows");
  }
  if (bits == 10 ? channels != 3 || !fills_words
                 : (bits != 8 && bits != 16) || width * channels * bits % 32 != 0) {
    throw_unread("a DPX file with packed samples or padded rows");
  }
}

void check_psd(const ImageFile& file) {
  const auto field = [&](int at) { return std::byteswap(read_at<std::uint16_t>(file.stream, at)); };
  const int channels = field(12);
  const int mode = field(24);  // 1 for grey and 3 for RGB
  if ((mode != 1 && mode != 3) || channels != mode || field(22) < 8) {
    throw_unread("a Photoshop file with channels besides grey or RGB");
  }
  if (file.page > 0) throw_unread("a layer of a Photoshop file");
}

void check_tga(const ImageFile& file) {
  const auto header = read_at<std::array<std::uint8_t, 18>>(file.stream, 0);
  const bool has_palette = header[2] % 8 == 1;
  const bool is_grey = header[2] % 8 == 3;
  const int bits = header[has_palette ? 7 : 16];
  const bool has_alpha_bits = header[17] % 16 != 0;
  if ((bits == 16 && !is_grey && has_alpha_bits) || (bits == 32 && has_palette)) {
    throw_unread("a TGA file with alpha in a palette or in one bit");
  }
}

}  // namespace

void refuse_unchecked(const ImageFile& file) {
  if (file.format == "dds") check_dds(file);
  if (file.format == "dpx") check_dpx(file);
  if (file.format == "psd") check_psd(file);
  if (file.format == "targa") check_tga(file);
}

}  // namespace texelscope::io
