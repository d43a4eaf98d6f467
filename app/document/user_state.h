// What outlasts a run: the recent files, and unsaved edits in case the program is killed.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "app/document/descriptor.h"

namespace texelscope::document {

struct Draft {
  std::string text;
  std::string title;
  std::filesystem::path path;    // of the script, if it has a file
  std::filesystem::path folder;  // what its paths are relative to
  std::filesystem::path kept_in = {};
};

/// Several viewers may share a folder. With an empty one, nothing is read or kept.
class UserState {
 public:
  /// texelscope under $XDG_STATE_HOME, or under ~/.local/state.
  static std::filesystem::path default_folder();

  explicit UserState(std::filesystem::path folder);
  ~UserState();

  bool keeps() const { return !folder_.empty(); }

  /// The latest first.
  std::vector<std::filesystem::path> recent() const;
  /// Throws Error, as does `keep`.
  void add_recent(const std::filesystem::path& file) const;

  /// Replaces this viewer's draft, or removes it.
  void keep(const std::optional<Draft>& draft) const;
  /// The newest draft that was left by a viewer that is no longer running.
  std::optional<Draft> orphan() const;
  /// Makes an orphan this viewer's draft.
  void adopt(const Draft& orphan) const;
  void discard(const Draft& orphan) const;

 private:
  std::filesystem::path folder_;
  std::filesystem::path draft_;
  Descriptor lock_;  // held for as long as this viewer runs
};

}  // namespace texelscope::document
