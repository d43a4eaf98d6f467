#include "app/document/results.h"

#include <utility>

namespace texelscope::document {

Results::Results(const Document& document, Inputs& inputs, const Wishes& wishes, Screen& screen,
                 std::function<void()> wake)
    : document_(document), inputs_(inputs), wishes_(wishes), evaluation_(screen, std::move(wake)) {}

bool Results::must_ask() const {
  return outdated_ || document_.revision() != asked_.text || inputs_.revision() != asked_.inputs ||
         wishes_ != asked_.wishes;
}

bool Results::up_to_date() const { return !must_ask() && latest_.answered >= last_change_; }

bool Results::idle() const {
  return up_to_date() && answered() && (!line_ || line_ == asked_.line) && activity().empty();
}

void Results::restart(std::uint64_t opened) {
  opened_ = opened;
  latest_.program.reset();  // so that no widget edits the new text by the old one's calls
  latest_.error.reset();
  outdated_ = true;
}

void Results::set_viewport(const Viewport& viewport) {
  const auto same = [](const Range& a, const Range& b) {
    return a.start == b.start && a.count == b.count && a.step == b.step;
  };
  if (same(viewport.x, viewport_.x) && same(viewport.y, viewport_.y)) return;
  viewport_ = viewport;
  for (const auto* shown : {&latest_.main, &latest_.reference}) {
    outdated_ |= *shown && (*shown)->coarse;
  }
}

/// Whether they call for a request.
bool Results::take_frames() {
  std::optional<Live::Names> in_use;
  if (answered() && latest_.program && !latest_.error) {
    in_use.emplace();
    for (const Input& input : latest_.program->inputs()) in_use->insert(input.live);
    if (wishes_.reference) in_use->insert(wishes_.reference->live);
  }
  const Live::Change change = inputs_.take_frames(in_use);
  return change == Live::Change::kinds || (change == Live::Change::values && in_use);
}

void Results::ask() {
  outdated_ |= line_ && line_ != asked_.line && activity().empty();
  // Frames wait for the last answer, so that however fast they come, each one asked for is shown.
  const bool changed = must_ask();
  const bool new_frames = (changed || answered()) && take_frames();
  if (!changed && !new_frames) return;
  const bool stepping = !changed || (wishes_.moving && !document_.typing());
  answer_is_near_ = stepping && answered() && latest_.run_ms < 1;
  asked_ = {asked_.id + 1, document_.revision(), inputs_.revision(), wishes_, line_};
  if (changed) last_change_ = asked_.id;
  outdated_ = false;
  evaluation_.submit({asked_.id, opened_, asked_.inputs, document_.text(),
                      inputs_.supply(document_.options()), wishes_, viewport_, line_,
                      inputs_.frames(), !changed});
}

void Results::poll() {
  auto fresh = evaluation_.take();
  if (fresh && fresh->document == opened_) latest_ = std::move(*fresh);
}

void Results::catch_answer() {
  if (std::exchange(answer_is_near_, false)) {
    evaluation_.await(asked_.id, std::chrono::milliseconds(2));
  }
  poll();
}

}  // namespace texelscope::document
