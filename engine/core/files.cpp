// Whole-file reads and atomic writes.
#include "engine/core/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <random>

#include "engine/core/diagnostic.h"

namespace texelscope {
namespace {
namespace fs = std::filesystem;

[[noreturn]] void cannot_write(const fs::path& path) {
  throw Error(fmt::format("cannot write {}: {}", path.string(), std::strerror(errno)));
}

// A new file beside `target`. Where the file system allows, it has no name until it is whole, so
// that a kill leaves nothing behind.
class Draft {
 public:
  explicit Draft(fs::path target) : target_(std::move(target)) {
    const auto folder = target_.has_parent_path() ? target_.parent_path() : ".";
    name_ = folder / fmt::format(".{:08x}.part", std::random_device{}());
    descriptor_ = open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
    path_ = fmt::format("/proc/self/fd/{}", descriptor_);
    if (descriptor_ >= 0) return;
    descriptor_ = open(name_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
    path_ = name_;
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (descriptor_ < 0) return;
    close(descriptor_);
    unlink(name_.c_str());
  }

  bool is_open() const { return descriptor_ >= 0; }
  const fs::path& path() const { return path_; }

  // The data reaches the disk before the name does, or a power cut could leave an empty file.
  bool publish() const {
    if (struct stat old{}; stat(target_.c_str(), &old) == 0)
      fchmod(descriptor_, old.st_mode & 0777);
    return (fdatasync(descriptor_) == 0 || errno == EINVAL) &&
           (path_ == name_ ||
            linkat(AT_FDCWD, path_.c_str(), AT_FDCWD, name_.c_str(), AT_SYMLINK_FOLLOW) == 0) &&
           rename(name_.c_str(), target_.c_str()) == 0;
  }

 private:
  fs::path target_;
  fs::path name_;
  fs::path path_;
  int descriptor_ = -1;
};

}  // namespace

fs::path follow_links(fs::path path) {
  std::error_code error;
  for (int hops = 0; hops < 40 && fs::is_symlink(path, error); ++hops) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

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
  std::error_code error;
  // A device or a pipe, such as /dev/stdout, has nothing to keep and must not be replaced.
  if (fs::is_other(path, error) || path == "/dev/stdout") return write(path);
  if (access(path.c_str(), W_OK) != 0 && errno != ENOENT) cannot_write(path);
  const Draft draft(follow_links(path));
  if (!draft.is_open()) cannot_write(path);
  write(draft.path());
  if (!draft.publish()) cannot_write(path);
}

void replace_file(const fs::path& path, std::string_view bytes) {
  replace_file(path, [&](const fs::path& temporary) {
    std::ofstream stream(temporary, std::ios::binary);
    stream.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
    stream.close();
    if (!stream) cannot_write(path);
  });
}

}  // namespace texelscope
