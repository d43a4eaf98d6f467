// Both files begin with a line that names their format and its version. Strings are quoted as
// std::quoted does it; a draft's text follows its second line untouched.
#include "app/document/user_state.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <random>
#include <sstream>

#include "engine/core/files.h"

namespace texelscope::document {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view recent_header = "texelscope recent 1";
constexpr std::string_view draft_header = "texelscope draft 1";
constexpr std::size_t most_recent = 12;

fs::path lock_of(fs::path draft) { return draft.replace_extension(".lock"); }

/// The locked file's descriptor, or -1 if another viewer holds it.
int take_lock(const fs::path& draft) {
  std::error_code ignored;
  fs::create_directories(draft.parent_path(), ignored);
  const int file = open(lock_of(draft).c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0600);
  if (file < 0 || flock(file, LOCK_EX | LOCK_NB) == 0) return file;
  close(file);
  return -1;
}

bool has_header(std::istream& stream, std::string_view header) {
  std::string line;
  return std::getline(stream, line) && line == header;
}

}  // namespace

fs::path UserState::default_folder() {
  const char* state = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  if (state && *state) return fs::path(state) / "texelscope";
  return home ? fs::path(home) / ".local/state/texelscope" : fs::path();
}

UserState::UserState(fs::path folder)
    : folder_(std::move(folder)),
      draft_(folder_ / "drafts" / fmt::format("{}-{:08x}.draft", getpid(), std::random_device{}())),
      lock_(folder_.empty() ? -1 : take_lock(draft_)) {}

UserState::~UserState() {
  if (lock_.get() >= 0) unlink(lock_of(draft_).c_str());
}

std::vector<fs::path> UserState::recent() const {
  std::vector<fs::path> files;
  std::ifstream stream(folder_ / "recent");
  if (folder_.empty() || !has_header(stream, recent_header)) return files;
  for (fs::path file; stream >> file;) files.push_back(file);
  return files;
}

void UserState::add_recent(const fs::path& file) const {
  if (lock_.get() < 0) return;
  std::vector<fs::path> files = recent();
  std::erase(files, file);
  files.insert(files.begin(), file);
  files.resize(std::min(files.size(), most_recent));
  std::ostringstream stream;
  stream << recent_header << '\n';
  for (const fs::path& each : files) stream << each << '\n';
  replace_file(folder_ / "recent", stream.str());
}

void UserState::keep(const std::optional<Draft>& draft) const {
  if (folder_.empty()) return;
  if (!draft) {
    unlink(draft_.c_str());
    return;
  }
  std::ostringstream stream;
  stream << draft_header << '\n'
         << std::quoted(draft->title) << ' ' << draft->path << ' ' << draft->folder << '\n'
         << draft->text;
  replace_file(draft_, stream.str());
}

std::optional<Draft> UserState::orphan() const {
  std::optional<Draft> newest;
  if (folder_.empty()) return newest;
  std::error_code error;
  for (const fs::path& file : fs::directory_iterator(draft_.parent_path(), error)) {
    if (file.extension() != ".draft" || Descriptor(take_lock(file)).get() < 0) continue;
    unlink(lock_of(file).c_str());
    if (newest && fs::last_write_time(file, error) < fs::last_write_time(newest->kept_in, error)) {
      continue;
    }
    Draft draft{.kept_in = file};
    std::ifstream stream(file, std::ios::binary);
    if (has_header(stream, draft_header) &&
        (stream >> std::quoted(draft.title) >> draft.path >> draft.folder).ignore()) {
      draft.text.assign(std::istreambuf_iterator<char>(stream), {});
      newest = std::move(draft);
    }
  }
  return newest;
}

void UserState::adopt(const Draft& orphan) const {
  std::error_code ignored;  // another viewer took it first
  fs::rename(orphan.kept_in, draft_, ignored);
}

void UserState::discard(const Draft& orphan) const { unlink(orphan.kept_in.c_str()); }

}  // namespace texelscope::document
