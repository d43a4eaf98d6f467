// Telling whether two paths lead to one file.
#include "engine/core/file_set.h"

#include <sys/stat.h>

#include "engine/core/files.h"

namespace texelscope {

std::optional<FileId> file_id(const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  const auto existing = [](const fs::path& file) -> std::optional<struct stat> {
    struct stat status{};
    return stat(file.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
  };
  auto status = existing(path);
  if (!status) {
    // "new/../a.png" is a.png as soon as a batch has made the folder.
    std::error_code error;
    const auto place = fs::weakly_canonical(fs::absolute(follow_links(path), error), error);
    if (error) return path.string();
    status = existing(place);
    if (!status) return place.string();
  }
  if (!S_ISREG(status->st_mode)) return std::nullopt;
  return std::pair<std::uint64_t, std::uint64_t>(status->st_dev, status->st_ino);
}

void FileSet::add(const std::filesystem::path& path) {
  if (const auto id = file_id(path)) members_.emplace(*id, path);
}

void FileSet::add(std::span<const Input> inputs) {
  for (const Input& input : inputs) {
    for (const auto& file : input.asset.files) add(file);
  }
}

std::optional<std::filesystem::path> FileSet::find(const std::filesystem::path& path) const {
  const auto id = file_id(path);
  const auto member = id ? members_.find(*id) : members_.end();
  return member == members_.end() ? std::nullopt : std::optional(member->second);
}

}  // namespace texelscope
