// The examples that ship with the program.
#pragma once

#include <algorithm>
#include <filesystem>
#include <vector>

#include "engine/core/files.h"
#include "engine/runtime/program.h"
#include "tests/support/sanitizers.h"

namespace texelscope::test {

/// Under the sanitizers, only one that samples and one that reduces.
inline std::vector<std::filesystem::path> example_files() {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator("assets/examples"))
    files.push_back(entry.path());
  std::ranges::sort(files);
  if (sanitized) {
    std::erase_if(
        files, [](const auto& file) { return file.stem() != "swirl" && file.stem() != "inertia"; });
  }
  return files;
}

inline Program example(const std::filesystem::path& file) {
  return Program(read_file(file), {.folder = file.parent_path()});
}

}  // namespace texelscope::test
