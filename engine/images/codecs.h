// The image readers and writers. Their errors give the cause; `load` and `save` add the file.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "engine/io/formats.h"

namespace texelscope::io {

template <class T, auto release>
struct Release {
  void operator()(T* object) const { release(object); }
};
/// Owns a C library's object, which `release` frees.
template <class T, auto release>
using Owner = std::unique_ptr<T, Release<T, release>>;

/// `contents`, if given, are read in place of the file's own.
Loaded read_with_oiio(const ImageFile& file, std::string_view contents = {});
Loaded read_gif(const ImageFile& file);
Loaded read_heif(const ImageFile& file);
Loaded read_jpeg2000(const ImageFile& file);
Loaded read_jxl(const ImageFile& file);
Loaded read_png(const ImageFile& file);
Loaded read_pnm(const ImageFile& file);
Loaded read_tiff(const ImageFile& file);
Loaded read_webp(const ImageFile& file);
/// Returns nothing for a file that it leaves to OpenImageIO.
std::optional<Loaded> read_masked_bmp(const ImageFile& file);
/// Throws Error for the kinds of file that OpenImageIO is not known to read rightly.
void refuse_unchecked(const ImageFile& file);

/// The orientation code in a block of EXIF data; 1 if it has none.
int exif_orientation(std::string_view exif);

/// `image` is (H, W, C), dense and on the host.
void write_pfm(std::ostream& stream, const Tensor& image);
void write_webp(std::ostream& stream, const Tensor& image);
void write_with_oiio(std::ostream& stream, const Tensor& image, const Format& format, DType depth,
                     int quality);

}  // namespace texelscope::io
