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

/// `bytes` is the length of the stream.
Loaded read_npy(std::istream& stream, std::uintmax_t bytes);
Loaded read_csv(std::string_view text);
Loaded read_cube(std::string_view text);
/// Any image: through OpenImageIO, but for those that the readers below take.
Loaded read_image(const std::filesystem::path& path, std::istream& stream, std::uintmax_t bytes,
                  int page);
/// These return nothing for a file that they leave to OpenImageIO.
std::optional<Loaded> read_pnm(std::istream& stream, std::uintmax_t bytes);
std::optional<Loaded> read_masked_bmp(std::istream& stream, std::uintmax_t bytes);
std::optional<Loaded> read_plain_tiff(const std::filesystem::path& path, std::uintmax_t bytes,
                                      int page);

/// These take dense host tensors.
void write_npy(std::ostream& stream, const Tensor& tensor, DType depth);
void write_csv(std::ostream& stream, const Tensor& table, DType depth);
/// `image` is (H, W, C).
void write_pfm(std::ostream& stream, const Tensor& image);
void write_webp(std::ostream& stream, const Tensor& image);
void write_image(std::ostream& stream, const Tensor& image, const Format& format, DType depth,
                 int quality);

}  // namespace texelscope::io
