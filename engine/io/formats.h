// One reader and writer a format. Their errors give the cause; `load` and `save` add the file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <string>
#include <string_view>

#include "engine/io/details.h"
#include "engine/io/save.h"

namespace texelscope::io {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// An image file, open at its start, and the page that is wanted.
struct ImageFile {
  std::filesystem::path path;
  std::string_view format;  // from `identify`
  std::istream& stream;
  std::uintmax_t bytes = 0;
  int page = 0;
};

/// `bytes` is the length of the stream.
Loaded read_npy(std::istream& stream, std::uintmax_t bytes);
Loaded read_csv(std::string_view text);
Loaded read_cube(std::string_view text);
Loaded read_image(const ImageFile& file);

[[noreturn]] void throw_no_page(int page, int pages);
/// For a sound file of a kind that is not read. `kind` is like "a JPEG XL file in CMYK".
[[noreturn]] void throw_unread(std::string_view kind);

/// These take dense host tensors.
void write_npy(std::ostream& stream, const Tensor& tensor, DType depth);
void write_csv(std::ostream& stream, const Tensor& table, DType depth);
/// `image` is (H, W, C).
void write_image(std::ostream& stream, const Tensor& image, const Format& format, DType depth,
                 int quality);

}  // namespace texelscope::io
