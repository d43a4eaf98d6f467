// The size that a header claims, for the formats whose decoders allocate before we could ask them.
#pragma once

#include <iosfwd>
#include <optional>
#include <string_view>

#include "engine/core/script.h"

namespace texelscope::io {

/// Of a JPEG or BMP file; nothing for another format, or if the header cannot be found.
std::optional<Size> claimed_size(std::string_view format, std::istream& stream);

}  // namespace texelscope::io
