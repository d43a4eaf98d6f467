// Makes and removes a test's folder.
#include "tests/support/scratch.h"

#include <cstdlib>
#include <stdexcept>
#include <string>

#include "engine/core/files.h"

namespace texelscope::test {

Scratch::Scratch() {
  std::string pattern = std::filesystem::temp_directory_path() / "texelscope-XXXXXX";
  if (!mkdtemp(pattern.data())) throw std::runtime_error("cannot make " + pattern);
  path_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path Scratch::write(const std::filesystem::path& name,
                                     std::string_view bytes) const {
  replace_file(path_ / name, bytes);
  return path_ / name;
}

}  // namespace texelscope::test
