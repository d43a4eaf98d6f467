// TIFF straight through libtiff, except for packed samples and colours that need converting.
// OpenImageIO misreads or refuses 64-bit samples, palettes, volumes and deep inverted grey.
#include <tiffio.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>
#include <span>
#include <utility>

#include "engine/io/formats.h"
#include "engine/io/picture.h"

namespace texelscope::io {
namespace {

class TiffFile {
 public:
  explicit TiffFile(const std::filesystem::path& path) {
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
        TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), note, &message_);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), note, &message_);
    tiff_.reset(TIFFOpenExt(path.c_str(), "rm", options.get()));
  }

  TIFF* get() const { return tiff_.get(); }
  const std::string& message() const { return message_; }

  template <class T>
  T field(std::uint32_t tag, T value = 0) const {
    TIFFGetFieldDefaulted(get(), tag, &value);
    return value;
  }

 private:
  // Keeps the latest message, or the one that says that the file is cut short.
  static int note(TIFF* /*tiff*/, void* to, const char* /*where*/, const char* format,
                  va_list values) {
    std::array<char, 256> text{};
    std::vsnprintf(text.data(), text.size(), format, values);
    auto& message = *static_cast<std::string*>(to);
    if (!message.starts_with("IO error")) message = text.data();
    return 1;
  }

  std::string message_;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

std::optional<DType> sample_type(int format, int bits) {
  const char* kind = format == SAMPLEFORMAT_UINT     ? "uint"
                     : format == SAMPLEFORMAT_INT    ? "int"
                     : format == SAMPLEFORMAT_IEEEFP ? "float"
                                                     : "";
  return dtype_named(kind + std::to_string(bits));
}

// libtiff clears a whole strip or tile that it cannot read, so a false size would be slow.
void check_size(const TiffFile& file, Size size, double pixel_bits, std::uintmax_t bytes) {
  double best_ratio = 1 << 20;
  switch (file.field<std::uint16_t>(TIFFTAG_COMPRESSION)) {
    case COMPRESSION_NONE: best_ratio = 4; break;  // for subsampled colour
    case COMPRESSION_PACKBITS:
    case COMPRESSION_LZW:
    case COMPRESSION_DEFLATE:
    case COMPRESSION_ADOBE_DEFLATE: best_ratio = 4096; break;
    default: break;
  }
  const Size tile = {file.field<std::uint32_t>(TIFFTAG_TILEWIDTH),
                     file.field<std::uint32_t>(TIFFTAG_TILELENGTH)};
  for (const auto claim : {size, tile}) {
    check_plausible("tiff", claim, best_ratio * 8 / pixel_bits, bytes);
  }
}

// Calls `put(row, count, plane, x, y, z)` with each row of each strip or tile.
template <class Put>
void for_each_row(const TiffFile& file, Size size, std::int64_t slices, int planes, Put put) {
  TIFF* tiff = file.get();
  const bool tiled = TIFFIsTiled(tiff) != 0;
  const auto side = [&](std::uint32_t tag) -> std::int64_t {
    return std::max(1U, file.field<std::uint32_t>(tag));
  };
  const auto width = tiled ? side(TIFFTAG_TILEWIDTH) : size.width;
  const auto height = tiled ? side(TIFFTAG_TILELENGTH) : side(TIFFTAG_ROWSPERSTRIP);
  if (side(TIFFTAG_TILEDEPTH) > 1) throw_damaged("tiff", "its tiles are several slices deep");
  const auto pitch = tiled ? TIFFTileRowSize(tiff) : TIFFScanlineSize(tiff);
  const Tensor block({tiled ? TIFFTileSize(tiff) : TIFFStripSize(tiff)}, "", DType::uint8);
  const auto read = tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;

  std::uint32_t index = 0;
  const auto read_block = [&](int plane, std::int64_t x, std::int64_t y, std::int64_t z) {
    const auto filled = read(tiff, index++, block.data(), block.size());
    for (std::int64_t j = 0; j < std::min(height, size.height - y); ++j) {
      if (pitch <= 0 || (j + 1) * pitch > filled) throw_damaged("tiff", file.message());
      put(block.data() + j * pitch, std::min(width, size.width - x), plane, x, y + j, z);
    }
  };
  for (int plane = 0; plane < planes; ++plane) {
    for (std::int64_t z = 0; z < slices; ++z) {
      for (std::int64_t y = 0; y < size.height; y += height) {
        for (std::int64_t x = 0; x < size.width; x += width) read_block(plane, x, y, z);
      }
    }
  }
}

void read_palette(const TiffFile& file, Size size, std::int64_t slices, int bits,
                  const Picture& picture) {
  std::array<std::uint16_t*, 3> map{};
  if (!TIFFGetField(file.get(), TIFFTAG_COLORMAP, &map[0], &map[1], &map[2])) {
    throw_damaged("tiff", "it has no palette");
  }
  for_each_row(file, size, slices, 1, [&](auto* row, auto count, int, auto x, auto y, auto z) {
    for (std::int64_t i = 0; i < count; ++i) {
      const auto byte = static_cast<unsigned>(row[i * bits / 8]);
      const auto entry = byte >> (8 - bits - i * bits % 8) & ((1U << bits) - 1);
      for (int c = 0; c < 3; ++c) picture.at(x + i, y, z)[c] = std::byte(map[c][entry] >> 8);
    }
  });
}

void read_whole_samples(const TiffFile& file, Size size, std::int64_t slices,
                        const Picture& picture) {
  const int channels = static_cast<int>(picture.tensor.shape().back());
  const bool planar = file.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  const auto run = size_of(picture.tensor.dtype()) * (planar ? 1 : channels);
  for_each_row(file, size, slices, planar ? channels : 1,
               [&](auto* row, auto count, int plane, auto x, auto y, auto z) {
                 if (std::cmp_equal(picture.x_step, run)) {
                   std::copy_n(row, count * run, picture.at(x, y, z));
                   return;
                 }
                 for (std::int64_t i = 0; i < count; ++i) {
                   std::copy_n(row + i * run, run, picture.at(x + i, y, z) + plane * run);
                 }
               });
}

}  // namespace

std::optional<Loaded> read_plain_tiff(const std::filesystem::path& path, std::uintmax_t bytes,
                                      int page) {
  const TiffFile file(path);
  if (!file.get()) return std::nullopt;
  const int pages = static_cast<int>(TIFFNumberOfDirectories(file.get()));
  if (page >= pages) throw_no_page(page, pages);
  // libtiff only warns of a tag that lies past the end, and then takes a palette's indices as grey.
  if (!TIFFSetDirectory(file.get(), page) || file.message().starts_with("IO error")) {
    throw_damaged("tiff", file.message());
  }
  const Size size = {file.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                     file.field<std::uint32_t>(TIFFTAG_IMAGELENGTH)};
  const auto slices = file.field<std::uint32_t>(TIFFTAG_IMAGEDEPTH);
  const int channels = file.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
  const int bits = file.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  const int colour = file.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  const auto type = sample_type(file.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT), bits);

  const bool palette = colour == PHOTOMETRIC_PALETTE && channels == 1 && bits > 0 && 8 % bits == 0;
  const bool plain = type && colour <= PHOTOMETRIC_RGB;
  const bool inverted = plain && colour == PHOTOMETRIC_MINISWHITE && is_unsigned(*type);
  check_size(file, size, static_cast<double>(bits) * channels * slices, bytes);
  if (!palette && !plain) return std::nullopt;

  const Picture picture(size, slices, palette ? 3 : channels, palette ? DType::uint8 : *type,
                        file.field<std::uint16_t>(TIFFTAG_ORIENTATION));
  if (palette) {
    read_palette(file, size, slices, bits, picture);
  } else {
    read_whole_samples(file, size, slices, picture);
  }
  for (std::size_t at = 0; inverted && at < picture.tensor.bytes(); at += channels * bits / 8) {
    for (auto& byte : std::span(picture.tensor.data() + at, bits / 8)) byte = ~byte;
  }
  auto loaded = picture.finish("tiff");
  loaded.details.pages = pages;
  return loaded;
}

}  // namespace texelscope::io
