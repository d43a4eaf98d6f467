// File names with wildcards.
#pragma once

#include <filesystem>
#include <vector>

namespace texelscope::io {

/// Whether `path` holds `*`, `?` or `[` in a part that is not simply some file's or folder's name.
bool is_glob(const std::filesystem::path& path);

/// The files that match, with numbers in their names in numerical order. Throws Error for none.
std::vector<std::filesystem::path> expand_glob(const std::filesystem::path& pattern);

}  // namespace texelscope::io
