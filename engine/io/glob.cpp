// Matches a part at a time, so that a folder called "shots [2]" needs no escaping.
#include "engine/io/glob.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <cstring>

#include "engine/core/diagnostic.h"

namespace texelscope::io {
namespace {
namespace fs = std::filesystem;

bool is_pattern(const fs::path& folder, const fs::path& part) {
  std::error_code error;
  return part.native().find_first_of("*?[") != std::string::npos &&
         !fs::exists(folder / part, error);
}

void add_matches(const fs::path& folder, const fs::path& part, std::vector<fs::path>& matches) {
  std::error_code error;
  for (fs::directory_iterator entry(folder.empty() ? "." : folder, error), end;
       !error && entry != end; entry.increment(error)) {
    const auto name = entry->path().filename();
    if (fnmatch(part.c_str(), name.c_str(), FNM_PERIOD) == 0) matches.push_back(folder / name);
  }
}

}  // namespace

bool is_glob(const fs::path& path) {
  fs::path folder;
  for (const auto& part : path) {
    if (is_pattern(folder, part)) return true;
    folder /= part;
  }
  return false;
}

std::vector<fs::path> expand_glob(const fs::path& pattern) {
  std::vector<fs::path> found(1);
  for (const auto& part : pattern) {
    std::vector<fs::path> next;
    for (const auto& folder : found) {
      if (is_pattern(folder, part)) {
        add_matches(folder, part, next);
      } else {
        next.push_back(folder / part);
      }
    }
    found = std::move(next);
  }
  // A broken link stays, so that reading it is reported.
  std::erase_if(found, [](const fs::path& path) {
    std::error_code error;
    return fs::is_directory(path, error) || !fs::exists(fs::symlink_status(path, error));
  });
  if (found.empty()) throw Error(fmt::format("no file matches {}", pattern.string()));
  std::ranges::sort(found, [](const fs::path& a, const fs::path& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  return found;
}

}  // namespace texelscope::io
