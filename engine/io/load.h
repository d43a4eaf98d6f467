// Reads images, arrays and tables.
#pragma once

#include <filesystem>

#include "../core/script.h"

namespace texelscope::io {

/// Any supported file, or a glob of them as an NHWC stack. Throws Error.
Asset load(const std::filesystem::path& path, int page = 0);

}  // namespace texelscope::io
