// Keeps the recent files and the draft of unsaved edits up to date, in the background.
#pragma once

#include "app/document/document.h"
#include "app/document/jobs.h"
#include "app/document/user_state.h"

namespace texelscope::document {

/// Use it from the UI thread, and end its jobs before destroying it.
class Keeper {
 public:
  /// `folder` is as UserState takes it.
  Keeper(const Document& document, Jobs& jobs, std::filesystem::path folder);

  const std::vector<std::filesystem::path>& recent() const { return recent_; }
  void remember(const std::filesystem::path& file);

  /// Writes the draft, if the document has changed since the last.
  void keep_draft();
  /// Another document has been opened.
  void restart() { kept_revision_ = 0; }
  /// The user has left, having saved or discarded their edits. No job may be running.
  void remove_draft();

  /// Unsaved edits that a killed viewer left.
  const std::optional<Draft>& orphan() const { return orphan_; }
  /// The orphan's script, with those edits made. It becomes this viewer's draft.
  Document adopt_orphan();
  void discard_orphan();

 private:
  const Document& document_;
  Jobs& jobs_;
  UserState state_;
  std::vector<std::filesystem::path> recent_;
  std::optional<Draft> orphan_;
  std::uint64_t kept_revision_ = 0;
};

}  // namespace texelscope::document
