// Files, known by what they are and not by how a path spells them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <variant>

#include "engine/core/script.h"

namespace texelscope {

/// The same for all paths to one file, through `..`, symbolic links and hard links: its device and
/// inode, or where it would be made.
using FileId = std::variant<std::pair<std::uint64_t, std::uint64_t>, std::string>;

/// Nothing for a device or a pipe, which writing does not replace.
std::optional<FileId> file_id(const std::filesystem::path& path);

/// The files that a run reads, for keeping its outputs off them.
class FileSet {
 public:
  void add(const std::filesystem::path& path);
  /// Every file behind them, each match of a glob included.
  void add(std::span<const Input> inputs);
  /// The member that writing `path` would replace, as it was added.
  std::optional<std::filesystem::path> find(const std::filesystem::path& path) const;

 private:
  std::map<FileId, std::filesystem::path> members_;
};

}  // namespace texelscope
