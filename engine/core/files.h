// Reading a file whole, and replacing one so that a failure leaves the old one.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace texelscope {

/// Throws Error, naming the file and the cause.
std::string read_file(const std::filesystem::path& path);

/// Where the symbolic link `path` leads, which need not exist yet; else `path`.
std::filesystem::path follow_links(std::filesystem::path path);

/// Has `write` fill a temporary file beside `path`, then renames it over `path`.
void replace_file(const std::filesystem::path& path,
                  const std::function<void(const std::filesystem::path& temporary)>& write);
void replace_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace texelscope
