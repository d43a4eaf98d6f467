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

bool Results::up_to_date() const { return !must_ask() && latest_.answered == asked_.id; }

bool Results::idle() const {
  return up_to_date() && (!line_ || line_ == asked_.line) && activity().empty();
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

void Results::ask() {
  outdated_ |= line_ && line_ != asked_.line && activity().empty();
  if (!must_ask()) return;
  answer_is_near_ =
      wishes_.moving && !document_.typing() && latest_.answered == asked_.id && latest_.run_ms < 1;
  asked_ = {asked_.id + 1, document_.revision(), inputs_.revision(), wishes_, line_};
  outdated_ = false;
  evaluation_.submit({asked_.id, opened_, asked_.inputs, document_.text(),
                      inputs_.supply(document_.options()), wishes_, viewport_, line_});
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
