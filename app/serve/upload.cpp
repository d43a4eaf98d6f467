#include "app/serve/upload.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "app/document/starters.h"
#include "engine/core/diagnostic.h"

namespace texelscope::serve {

namespace fs = std::filesystem;

Upload::Upload(const fs::path& parent) {
  std::error_code ignored;  // mkdtemp gives the cause
  fs::create_directories(parent, ignored);
  std::string folder = parent / "upload-XXXXXX";
  if (!mkdtemp(folder.data())) {
    throw Error(fmt::format("cannot write in {}: {}", parent.string(), std::strerror(errno)));
  }
  folder_ = folder;
}

Upload::~Upload() {
  std::error_code ignored;
  if (!finished_) fs::remove_all(folder_, ignored);
}

void Upload::check() const {
  if (file_) return;
  throw Error(fmt::format("cannot write {}: {}", files_.back().string(), std::strerror(errno)));
}

void Upload::end_file() {
  if (file_.is_open()) file_.close();
  check();
}

void Upload::begin(const fs::path& name) {
  end_file();
  if (name.empty() || name != name.filename() || name == "." || name == "..") {
    throw Error(fmt::format("{:?} is not the name of a file", name.string()));
  }
  if (fs::exists(folder_ / name)) throw Error("two files are named " + name.string());
  file_.open(files_.emplace_back(folder_ / name), std::ios::binary);
  check();
}

void Upload::add(std::string_view bytes) {
  file_ << bytes;
  check();
}

std::vector<fs::path> Upload::finish() {
  end_file();
  if (files_.empty()) throw Error("the upload holds no file");
  finished_ = true;
  if (std::ranges::count_if(files_, document::is_script) != 1) return files_;
  return {*std::ranges::find_if(files_, document::is_script)};
}

}  // namespace texelscope::serve
