// Files that were dropped on the page together, as they arrive.
#pragma once

#include <filesystem>
#include <fstream>
#include <string_view>
#include <vector>

namespace texelscope::serve {

/// They go to a new folder, which is removed unless `finish` returns. Each call throws Error.
class Upload {
 public:
  explicit Upload(const std::filesystem::path& parent);
  ~Upload();

  void begin(const std::filesystem::path& name);
  void add(std::string_view bytes);
  /// The files to open: a script alone, if it came with the files that it reads, or else all.
  std::vector<std::filesystem::path> finish();

 private:
  void check() const;
  void end_file();

  std::filesystem::path folder_;
  std::vector<std::filesystem::path> files_;
  std::ofstream file_;
  bool finished_ = false;
};

}  // namespace texelscope::serve
