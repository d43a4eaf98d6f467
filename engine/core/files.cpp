// Whole-file reads and atomic writes.
#include "engine/core/files.h"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <random>

#include "engine/core/diagnostic.h"

namespace texelscope {
namespace fs = std::filesystem;

std::string read_file(const fs::path& path) {
  std::ifstream stream(path, std::ios::binary);
  std::string bytes;
  for (char block[1 << 16]; stream.read(block, sizeof block) || stream.gcount() > 0;) {
    bytes.append(block, stream.gcount());
  }
  if (!stream.eof()) {
    throw Error(fmt::format("cannot read {}: {}", path.string(), std::strerror(errno)));
  }
  return bytes;
}

void replace_file(const fs::path& path, const std::function<void(const fs::path&)>& write) {
  const auto temporary = path.parent_path() / fmt::format(".{:08x}.part", std::random_device{}());
  std::error_code error;
  try {
    write(temporary);
  } catch (...) {
    fs::remove(temporary, error);
    throw;
  }
  fs::rename(temporary, path, error);
  if (!error) return;
  const auto cause = error.message();
  fs::remove(temporary, error);
  throw Error(fmt::format("cannot write {}: {}", path.string(), cause));
}

void replace_file(const fs::path& path, std::string_view bytes) {
  replace_file(path, [&](const fs::path& temporary) {
    std::ofstream stream(temporary, std::ios::binary);
    stream.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
    stream.close();
    if (!stream) {
      throw Error(fmt::format("cannot write {}: {}", path.string(), std::strerror(errno)));
    }
  });
}

}  // namespace texelscope
