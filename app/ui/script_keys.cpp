#include "app/ui/script_keys.h"

#include <imgui_internal.h>

#include <algorithm>

namespace texelscope::ui {

using document::Caret;

std::size_t ScriptKeys::below(std::size_t at, int rows) {
  const ScriptLayout& layout = page_.layout();
  int row = layout.row_of(at);
  if (at != column_kept_at_) column_ = layout.column_of(at, row);
  row += rows;
  while (row >= 0 && row < std::ssize(layout.rows) && !layout.rows[row].holds_text) {
    row += rows > 0 ? 1 : -1;
  }
  return column_kept_at_ = layout.offset_at(row, static_cast<float>(column_));
}

std::optional<std::size_t> ScriptKeys::movement(const Document& document) {
  const auto key = [](ImGuiKey which) { return ImGui::IsKeyPressed(which); };
  const std::string& text = document.text();
  const Caret caret = document.caret();
  const bool far = ImGui::GetIO().KeyCtrl;
  const bool collapses = caret.at != caret.anchor && !ImGui::GetIO().KeyShift;
  const int page = std::max(static_cast<int>(ImGui::GetWindowHeight() / page_.cell().y) - 2, 1);
  if (key(ImGuiKey_LeftArrow))
    return collapses ? caret.begin() : document::step_left(text, caret.at, far);
  if (key(ImGuiKey_RightArrow))
    return collapses ? caret.end() : document::step_right(text, caret.at, far);
  if (key(ImGuiKey_UpArrow)) return below(caret.at, -1);
  if (key(ImGuiKey_DownArrow)) return below(caret.at, 1);
  if (key(ImGuiKey_PageUp)) return below(caret.at, -page);
  if (key(ImGuiKey_PageDown)) return below(caret.at, page);
  if (key(ImGuiKey_End)) return far ? text.size() : document::line_end(text, caret.at);
  if (!key(ImGuiKey_Home)) return {};
  const std::size_t first = document::line_text_start(text, caret.at);
  return far ? 0 : caret.at == first ? document::line_start(text, caret.at) : first;
}

bool ScriptKeys::read_completion_keys(Document& document) {
  const int count = static_cast<int>(offers_.choices.size());
  if (count == 0) return false;
  const int step = pressed(ImGuiKey_DownArrow, true) - pressed(ImGuiKey_UpArrow, true);
  if (step != 0) {
    choice_ = (choice_ + step + count) % count;
    chose_ = true;
  } else if (pressed(ImGuiKey_Tab) || (chose_ && pressed(ImGuiKey_Enter))) {
    complete(document, choice_);
  } else if (pressed(ImGuiKey_Escape)) {
    offers_ = {};
  } else {
    return false;
  }
  return true;
}

void ScriptKeys::complete(Document& document, int choice) {
  document.set_caret({document::word_at(document.text(), document.caret().at).at, offers_.from});
  document::insert(document, offers_.choices[choice].name);
  offers_ = {};
}

void ScriptKeys::offer(const Document& document, bool asked) {
  const std::string& text = document.text();
  const std::size_t at = document.caret().at;
  offers_ = document::completions(text, at);
  offered_at_ = {document.revision(), at};
  choice_ = 0;
  chose_ = asked;
  const bool quoted =
      offers_.from > 0 && (text[offers_.from - 1] == '"' || text[offers_.from - 1] == '\'');
  const bool finished =
      !offers_.choices.empty() && offers_.choices.front().name.size() == at - offers_.from;
  if (!asked && (finished || (at - offers_.from < 2 && !quoted))) offers_ = {};
}

void ScriptKeys::read(Context& context) {
  Document& document = context.session.document();
  const ImGuiIO& io = ImGui::GetIO();
  if (offered_at_ != std::pair(document.revision(), document.caret().at)) offers_ = {};
  if (read_completion_keys(document)) return;
  const Caret caret = document.caret();
  const std::string& text = document.text();
  constexpr ImGuiKeyChord ctrl = ImGuiMod_Ctrl;

  if (const auto to = movement(document)) {
    document.set_caret({*to, io.KeyShift ? caret.anchor : *to});
    document.end_group();
  } else if (ImGui::IsKeyPressed(ImGuiKey_Backspace)) {
    document::erase(document, document::step_left(text, caret.at, io.KeyCtrl));
    if (!offers_.choices.empty()) offer(document, false);
  } else if (ImGui::IsKeyPressed(ImGuiKey_Delete)) {
    document::erase(document, document::step_right(text, caret.at, io.KeyCtrl));
  } else if (ImGui::IsKeyPressed(ImGuiKey_Enter) || ImGui::IsKeyPressed(ImGuiKey_KeypadEnter)) {
    document::break_line(document);
  } else if (ImGui::IsKeyPressed(ImGuiKey_Tab) && !io.KeyCtrl && !io.KeyAlt) {
    document::indent(document, !io.KeyShift);
  } else if (pressed(ctrl | ImGuiKey_Slash)) {
    document::toggle_comment(document);
  } else if (pressed(ctrl | ImGuiKey_A)) {
    document.set_caret({text.size(), 0});
  } else if (pressed(ctrl | ImGuiKey_C) || pressed(ctrl | ImGuiKey_X)) {
    if (caret.at == caret.anchor) return;
    ImGui::SetClipboardText(text.substr(caret.begin(), caret.end() - caret.begin()).c_str());
    if (pressed(ctrl | ImGuiKey_X)) document::insert(document, "");
  } else if (pressed(ctrl | ImGuiKey_V, true)) {
    const char* pasted = ImGui::GetClipboardText();
    if (pasted) document::insert(document, document::plain_text(pasted));
  } else if (pressed(ctrl | ImGuiKey_Space)) {
    offer(document, true);
  } else if (pressed(ImGuiKey_Escape)) {
    context.editor_focused = false;
  }

  for (const ImWchar character : io.InputQueueCharacters) {
    if (character < ' ' || character == 127) continue;
    char bytes[5];
    ImTextCharToUtf8(bytes, character);
    document::insert(document, bytes, true);
  }
  if (!io.InputQueueCharacters.empty()) offer(document, false);
}

void ScriptKeys::draw_completions(Context& context) {
  Document& document = context.session.document();
  over_offers_ = false;
  if (!context.editor_focused ||
      offered_at_ != std::pair(document.revision(), document.caret().at)) {
    offers_ = {};
  }
  if (offers_.choices.empty()) return;
  constexpr int shown = 8;
  ImGui::SetNextWindowPos(page_.place(offers_.from) + ImVec2(-px(10), page_.cell().y + px(2)));
  ImGui::SetNextWindowSize({px(340), 0});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {px(10), px(8)});
  ImGui::Begin("completions", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoNav |
                   ImGuiWindowFlags_NoFocusOnAppearing);
  ImGui::PopStyleVar();
  ImGui::BringWindowToDisplayFront(ImGui::GetCurrentWindow());
  over_offers_ = ImGui::IsWindowHovered(ImGuiHoveredFlags_AllowWhenBlockedByActiveItem);
  int clicked = -1;
  const int first = std::max(choice_ - shown + 1, 0);
  for (int i = first; i < std::min<int>(first + shown, std::ssize(offers_.choices)); ++i) {
    if (ImGui::Selectable(offers_.choices[i].name.c_str(), i == choice_)) clicked = i;
    mark("complete " + offers_.choices[i].name);
  }
  ImGui::Separator();
  if (const language::Help& help = offers_.choices[choice_]; !help.summary.empty()) {
    paragraph(help.signature, colour::text, Font::small_code);
    paragraph(help.summary, colour::dim, Font::small);
  }
  label("Tab completes", colour::faint, Font::small);
  ImGui::End();
  if (clicked >= 0) complete(document, clicked);
}

}  // namespace texelscope::ui
