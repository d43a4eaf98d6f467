#include "app/document/live_guide.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/document/live_scripts.h"
#include "engine/language/edit.h"

namespace texelscope::document {

bool LiveGuide::owns(const Session& session) const {
  const Document& document = session.document();
  return session.opened() == own_ && !document.unsaved() && document.path().empty();
}

void LiveGuide::follow(Session& session) {
  const Live& live = session.inputs().live();
  if (std::exchange(revision_, live.revision()) == live.revision() || live.frames().empty()) return;
  const link::Frame& youngest = *std::ranges::max_element(live.frames(), {}, [](auto& entry) {
                                   return entry.second->born;
                                 })->second;
  const bool is_new = youngest.born > born_;
  born_ = std::max(born_, youngest.born);
  const bool steps_aside = !owns(session) || live.paused();
  if (is_new && steps_aside && !(session.notice && session.notice->is_error) &&
      !session.document().text().contains(language::quote(youngest.name()))) {
    session.notice = {fmt::format("{} has shown {}", youngest.peer->program, youngest.name())};
  }
  if (!owns(session)) return;
  const link::Frame* shown = live.find(name_);
  present(session, shown && (steps_aside || !is_new) ? *shown : youngest);
}

void LiveGuide::present(Session& session, const link::Frame& frame) {
  const std::string text = live_starter(frame);
  if (name_.empty()) {
    const auto notice = session.notice;  // it is about the link, not the last document
    session.open(Document(text, {}, {}, "Live"));
    session.notice = notice;
    own_ = session.opened();
  } else {
    session.document().file_changed(text);  // the same document, so the zoom and the pick stay
  }
  name_ = frame.name();
}

void LiveGuide::view(Session& session, const std::string& name) {
  const link::Frame* frame = session.inputs().live().find(name);
  if (owns(session)) {
    session.wishes.variable.reset();
    return present(session, *frame);
  }
  if (const auto& program = session.result().program) {
    const auto input = std::ranges::find(program->inputs(), name, &Input::live);
    if (input != program->inputs().end() && !input->name.empty()) {
      session.wishes.variable = Selection{input->name};
      return;
    }
  }
  session.wishes.variable = Selection{live_line(*frame, session.document().text()).variable};
  add(session, name);
}

void LiveGuide::add(Session& session, const std::string& name) {
  const std::string& text = session.document().text();
  session.document().edit(
      with_input_line(text, live_line(*session.inputs().live().find(name), text).text));
}

}  // namespace texelscope::document
