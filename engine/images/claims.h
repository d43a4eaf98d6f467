// The size that a header claims, for the formats whose decoders allocate before we could ask them.
#pragma once

#include <istream>
#include <optional>
#include <string_view>

#include "engine/core/script.h"

namespace texelscope::io {

/// A header's field. What lies past the end of the file is zero.
template <class T>
T read_at(std::istream& stream, std::streamoff offset) {
  T value{};
  stream.clear();
  stream.seekg(offset).read(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

/// Of a JPEG or BMP file; nothing for another format, or if the header cannot be found.
std::optional<Size> claimed_size(std::string_view format, std::istream& stream);

}  // namespace texelscope::io
