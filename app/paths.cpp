// Looks beside the program first, then where it was built.
#include "app/paths.h"

#include <cstdlib>

namespace texelscope {
namespace {
namespace fs = std::filesystem;

// The parent of the folder that holds the program.
fs::path install_prefix() {
  std::error_code error;
  return fs::read_symlink("/proc/self/exe", error).parent_path().parent_path();
}

bool is_folder(const fs::path& path) {
  std::error_code error;
  return fs::is_directory(path, error);
}

}  // namespace

fs::path assets_folder() {
  if (const char* chosen = std::getenv("TEXELSCOPE_ASSETS"); chosen && *chosen) {
    return fs::absolute(chosen);
  }
  const auto installed = install_prefix() / "share/texelscope";
  return is_folder(installed / "examples") ? installed : TEXELSCOPE_SOURCE_ASSETS;
}

fs::path environment_prefix() {
  const auto prefix = install_prefix();
  const bool packaged = is_folder(prefix / "conda-meta") && is_folder(prefix / "share/vulkan");
  return packaged ? prefix : TEXELSCOPE_BUILD_PREFIX;
}

}  // namespace texelscope
