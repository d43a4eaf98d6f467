#include "app/document/keeper.h"

#include "engine/core/diagnostic.h"
#include "engine/core/files.h"

namespace texelscope::document {

namespace fs = std::filesystem;

Keeper::Keeper(const Document& document, Jobs& jobs, fs::path folder)
    : document_(document),
      jobs_(jobs),
      state_(std::move(folder)),
      recent_(state_.recent()),
      orphan_(state_.orphan()) {}

void Keeper::remember(const fs::path& file) {
  jobs_.start("recent", {}, [this, file = fs::absolute(file).lexically_normal()](Job&) -> Finish {
    state_.add_recent(file);
    return [this, files = state_.recent()] { recent_ = files; };
  });
}

void Keeper::keep_draft() {
  if (!state_.keeps() || kept_revision_ == document_.revision() || jobs_.running("draft")) return;
  kept_revision_ = document_.revision();
  std::optional<Draft> draft;
  if (document_.unsaved()) {
    draft = {document_.text(), document_.title(), document_.path(),
             fs::absolute(document_.options().folder / ".")};
  }
  jobs_.start("draft", {}, [this, draft](Job& job) {
    if (!job.stop.stop_requested()) state_.keep(draft);
    if (draft) job.pause(std::chrono::milliseconds(250));  // a drag need not write on every frame
    return Finish();
  });
}

void Keeper::remove_draft() {
  kept_revision_ = document_.revision();
  state_.keep({});
}

Document Keeper::adopt_orphan() {
  const Draft draft = *orphan_;
  std::string on_disk;
  try {
    if (!draft.path.empty()) on_disk = read_file(draft.path);
  } catch (const Error&) {
    on_disk.clear();  // the draft is then all there is
  }
  Document restored(on_disk, draft.path, {.folder = draft.folder}, draft.title);
  restored.edit(draft.text, {}, Caret{});
  state_.adopt(draft);
  orphan_ = state_.orphan();
  return restored;
}

void Keeper::discard_orphan() {
  state_.discard(*orphan_);
  orphan_ = state_.orphan();
}

}  // namespace texelscope::document
