// The script editor. It keeps no text of its own: every key is an edit to the document.
#include <fmt/format.h>
#include <imgui_internal.h>

#include <algorithm>
#include <cmath>

#include "app/document/typing.h"
#include "app/ui/panel.h"
#include "app/ui/script_layout.h"

namespace texelscope::ui {
namespace {

using document::Caret;
using document::Document;

std::string describe(const Variable& variable) {
  return fmt::format("{} {}{}{}", to_string(variable.shape), name_of(variable.dtype),
                     variable.layout.empty() ? "" : ", " + variable.layout,
                     variable.weak ? ", weak" : "");
}

class Editor : public Panel {
 public:
  const char* name() const override { return "Script"; }

  void draw(Context& context) override {
    const WithFont font(Font::code);
    cell_ = {std::round(ImGui::CalcTextSize("00000000").x / 8), px(20)};
    ImGui::PushStyleColor(ImGuiCol_ChildBg, colour::sunken);
    ImGui::BeginChild("text", {}, 0, ImGuiWindowFlags_NoNav);
    ImGui::PopStyleColor();
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    origin_ = corner + ImVec2(px(42), px(8));
    right_ = corner.x + ImGui::GetWindowWidth() - px(14);
    mark("Script", ImGui::GetWindowPos(), ImGui::GetWindowPos() + ImGui::GetWindowSize());

    Document& document = context.session.document();
    lay_out(context);
    if (context.editor_focused && !text_box_active() &&
        !ImGui::IsPopupOpen(nullptr, ImGuiPopupFlags_AnyPopup)) {
      // ImGui then hands over keys and characters in separate frames, and so in their order.
      ImGui::GetCurrentContext()->PlatformImeData.WantTextInput = true;
      read_keys(context);
      lay_out(context);
    }
    const float height = static_cast<float>(layout_.rows.size() + 3) * cell_.y;
    ImGui::InvisibleButton("rows", ImMax({1, height}, ImGui::GetContentRegionAvail()));
    read_mouse(context);
    if (document.caret() != last_caret_ && context.editor_focused) scroll_to(document.caret().at);
    last_caret_ = document.caret();

    draw_rows(context);
    draw_tags(context);
    draw_signature(context);
    ImGui::EndChild();
    draw_completions(context);
  }

 private:
  void lay_out(Context& context) {
    const document::Result& result = context.session.result();
    const std::string& text = context.session.document().text();
    const int columns = static_cast<int>((right_ - origin_.x) / cell_.x);
    const auto key = std::tuple(columns, result.answered, result.error.has_value(),
                                result.program ? &result.program->checked() : nullptr);
    if (key == key_ && text == layout_.text) return;
    layout_ = ScriptLayout(text, result, columns);
    key_ = key;
  }

  ImVec2 place(int row, int column) const {
    return origin_ + ImVec2(static_cast<float>(column), static_cast<float>(row)) * cell_;
  }
  ImVec2 place(std::size_t offset) const {
    const int row = layout_.row_of(offset);
    return place(row, layout_.column_of(offset, row));
  }

  void scroll_to(std::size_t offset) const {
    const float top = place(offset).y - ImGui::GetWindowPos().y;
    const float lowest = ImGui::GetWindowHeight() - 3.5F * cell_.y;
    if (top < px(8)) ImGui::SetScrollY(ImGui::GetScrollY() + top - px(8));
    if (top > lowest && lowest > 0) ImGui::SetScrollY(ImGui::GetScrollY() + top - lowest);
  }

  /// Where the caret lands `rows` further down, keeping its column.
  std::size_t below(std::size_t at, int rows) {
    int row = layout_.row_of(at);
    if (at != column_kept_at_) column_ = layout_.column_of(at, row);
    row += rows;
    while (row >= 0 && row < std::ssize(layout_.rows) && !layout_.rows[row].holds_text) {
      row += rows > 0 ? 1 : -1;
    }
    return column_kept_at_ = layout_.offset_at(row, static_cast<float>(column_));
  }

  std::optional<std::size_t> movement(const Document& document) {
    const auto key = [](ImGuiKey which) { return ImGui::IsKeyPressed(which); };
    const std::string& text = document.text();
    const Caret caret = document.caret();
    const bool far = ImGui::GetIO().KeyCtrl;
    const bool collapses = caret.at != caret.anchor && !ImGui::GetIO().KeyShift;
    const int page = std::max(static_cast<int>(ImGui::GetWindowHeight() / cell_.y) - 2, 1);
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

  bool read_completion_keys(Document& document) {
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

  void complete(Document& document, int choice) {
    document.set_caret({document::word_at(document.text(), document.caret().at).at, offers_.from});
    document::insert(document, offers_.choices[choice].name);
    offers_ = {};
  }

  void offer(const Document& document, bool asked) {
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

  void read_keys(Context& context) {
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

  /// The variable that `word` defines or, failing that, its latest definition before it.
  const ScriptLayout::Tag* variable_named(Caret word) const {
    const ScriptLayout::Tag* found = nullptr;
    const std::string_view text = layout_.text;
    for (const ScriptLayout::Tag& tag : layout_.tags) {
      if (word.at != word.anchor && tag.name_begin <= word.anchor &&
          text.substr(tag.name_begin, tag.name_end - tag.name_begin) ==
              text.substr(word.anchor, word.at - word.anchor)) {
        found = &tag;
      }
    }
    return found;
  }

  static int viewed(Context& context) {
    const Program& program = *context.session.result().program;
    return document::output_for(program, context.session.wishes.variable).variable.value_or(-1);
  }

  static void view(Context& context, int variable) {
    const Program& program = *context.session.result().program;
    const bool is_result =
        program.variables()[variable].name == "out" &&
        program.variables()[variable].statement == program.variable("out").statement;
    context.session.wishes.variable =
        is_result ? std::nullopt : std::optional(document::Selection::of(program, variable));
  }

  std::pair<ImVec2, ImVec2> box_of(const ScriptLayout::Tag& tag) const {
    const float y = place(tag.row, 0).y;
    return {{right_ - text_size(tag.text, Font::small_code).x - px(8), y + px(1)},
            {right_ + px(2), y + cell_.y - px(1)}};
  }

  void read_mouse(Context& context) {
    Document& document = context.session.document();
    const ImGuiIO& io = ImGui::GetIO();
    const bool over = ImGui::IsItemHovered();
    if (ImGui::IsMouseClicked(0) && !over_offers_) context.editor_focused = over;
    hovered_tag_ = -1;
    if (!over && !ImGui::IsItemActive()) return;

    const ImVec2 in = ImClamp((io.MousePos - origin_) / cell_, {-9, -9}, {1e6F, 1e7F});
    const int row = static_cast<int>(std::floor(in.y));
    for (const ScriptLayout::Tag& tag : layout_.tags) {
      if (tag.row != row || tag.text.empty() || selecting_ || io.MousePos.x < box_of(tag).first.x) {
        continue;
      }
      hovered_tag_ = tag.variable;
      ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
      const WithFont font(Font::text);
      tooltip(describe(context.session.result().program->variables()[tag.variable]) +
              "\nClick to view it.");
      if (!ImGui::IsItemClicked()) return;
      if (viewed(context) == tag.variable) return context.session.wishes.variable.reset();
      return view(context, tag.variable);
    }

    ImGui::SetMouseCursor(ImGuiMouseCursor_TextInput);
    const std::size_t at = layout_.offset_at(row, in.x);
    Caret word = document::word_at(layout_.text, at);
    const float x = io.MousePos.x;
    if (row != layout_.row_of(at) || x < place(word.anchor).x || x > place(word.at).x) word = {};
    const ScriptLayout::Tag* variable = variable_named(word);
    const bool views = variable && (io.KeyCtrl || variable->name_begin == word.anchor);

    if (ImGui::IsItemClicked()) {
      const int clicks = ImGui::GetMouseClickedCount(0);
      selecting_ = clicks == 1;
      document.set_caret(clicks == 1   ? Caret{at, io.KeyShift ? document.caret().anchor : at}
                         : clicks == 2 ? document::word_at(layout_.text, at)
                                       : Caret{document::line_end(layout_.text, at) + 1,
                                               document::line_start(layout_.text, at)});
      document.end_group();
    } else if (selecting_ && ImGui::IsMouseDragging(0)) {
      document.set_caret({at, document.caret().anchor});
    } else if (selecting_ && !ImGui::IsMouseDown(0)) {
      selecting_ = false;
      if (views && document.caret().at == document.caret().anchor)
        view(context, variable->variable);
    } else if (!ImGui::IsMouseDown(0)) {
      explain(context, word, variable, views);
    }
  }

  void explain(Context& context, Caret word, const ScriptLayout::Tag* variable, bool views) {
    const WithFont font(Font::text);
    const auto* help = document::help_for(layout_.text.substr(word.anchor, word.at - word.anchor));
    if (variable) {
      if (views) ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
      tooltip(describe(context.session.result().program->variables()[variable->variable]) +
              (views ? "\nClick to view it." : "\nCtrl+click to view it."));
    } else if (help) {
      tooltip(help->signature + "\n" + help->summary);
    }
  }

  /// Calls `paint(min, max)` for the part of begin...end that is on `row`.
  template <class Paint>
  void over_range(int row, std::size_t begin, std::size_t end, Paint paint) const {
    const ScriptLayout::Row& in = layout_.rows[row];
    if (!in.holds_text || begin > in.end || end < in.begin || (end == in.begin && begin < end))
      return;
    const int first = layout_.column_of(begin, row);
    paint(place(row, first), place(row + 1, std::max(layout_.column_of(end, row), first + 1)));
  }

  void draw_rows(Context& context) const {
    ImDrawList& draw = *ImGui::GetWindowDrawList();
    const Caret caret = context.session.document().caret();
    const int caret_row = layout_.row_of(caret.at);
    const float left = ImGui::GetWindowPos().x, edge = left + ImGui::GetWindowWidth();
    const float drop = std::floor((cell_.y - ImGui::GetFontSize()) / 2);
    const int first =
        std::max(static_cast<int>((ImGui::GetWindowPos().y - origin_.y) / cell_.y), 0);
    const int last = std::min(first + static_cast<int>(ImGui::GetWindowHeight() / cell_.y) + 2,
                              static_cast<int>(layout_.rows.size()));
    for (int index = first; index < last; ++index) {
      const ScriptLayout::Row& row = layout_.rows[index];
      const ImVec2 at = place(index, 0), end(edge, at.y + cell_.y);
      if (!row.message.empty()) {
        draw.AddRectFilled({at.x - px(8), at.y}, end, colour::faded(row.colour, 22));
        draw.AddRectFilled({at.x - px(8), at.y}, {at.x - px(6), end.y},
                           colour::faded(row.colour, 255));
        draw_text({at.x, at.y + drop}, row.message, row.colour);
        mark(row.message, at, end);
        continue;
      }
      const bool current = context.editor_focused && index == caret_row;
      if (current) draw.AddRectFilled({left, at.y}, end, colour::rgb(0xFFFFFF, 9));
      if (row.line > 0) {
        const std::string number = std::to_string(row.line);
        const ImU32 plain = current ? colour::dim : colour::rgb(0x555D6E);
        draw_text({at.x - px(14) - text_size(number, Font::code).x, at.y + drop}, number,
                  row.colour ? row.colour : plain, Font::code);
        mark("line " + number, at, at + cell_);
      }
      const auto fill = [&](ImU32 colour) {
        return [&draw, colour](ImVec2 min, ImVec2 max) { draw.AddRectFilled(min, max, colour); };
      };
      if (caret.at != caret.anchor) {
        over_range(index, caret.begin(), caret.end(), fill(colour::faded(colour::accent, 70)));
      }
      if (context.highlight && context.session.up_to_date()) {
        over_range(index, context.highlight->begin, context.highlight->end,
                   fill(colour::faded(colour::warning, 50)));
      }
      draw_characters(row, place(index, row.indent) + ImVec2(0, drop));
      for (const ScriptLayout::Underline& underline : layout_.underlines) {
        over_range(index, underline.begin, underline.end, [&](ImVec2 min, ImVec2 max) {
          for (int step = 0; min.x + px(2) * static_cast<float>(step) <= max.x; ++step) {
            draw.PathLineTo(
                {min.x + px(2) * static_cast<float>(step), max.y - px(step % 2 ? 3 : 1)});
          }
          draw.PathStroke(underline.colour, 0, px(1));
          mark("underline", min, max);
        });
      }
    }
    if (context.editor_focused) {
      draw.AddRectFilled(place(caret.at) + ImVec2(-px(1), px(1)),
                         place(caret.at) + ImVec2(px(1), cell_.y - px(1)), colour::accent);
    }
  }

  void draw_characters(const ScriptLayout::Row& row, ImVec2 at) const {
    const char* text = layout_.text.data();
    for (std::size_t i = row.begin; i < row.end; ++i) {
      if (columns_of(text[i]) == 1) {
        unsigned character = 0;
        ImTextCharFromUtf8(&character, text + i, text + row.end);
        ImGui::GetFont()->RenderChar(ImGui::GetWindowDrawList(), ImGui::GetFontSize(), at,
                                     layout_.colours[i], static_cast<ImWchar>(character));
      }
      at.x += cell_.x * static_cast<float>(columns_of(text[i]));
    }
  }

  void draw_tags(Context& context) const {
    if (layout_.tags.empty()) return;
    ImDrawList& draw = *ImGui::GetWindowDrawList();
    const int chosen = viewed(context);
    for (const ScriptLayout::Tag& tag : layout_.tags) {
      const auto [min, max] = box_of(tag);
      if (!ImGui::IsRectVisible(min, max)) continue;
      const bool lit = tag.variable == chosen || tag.variable == hovered_tag_;
      if (tag.variable == chosen) {
        draw.AddRect(place(tag.name_begin) - ImVec2(px(3), 0),
                     place(tag.name_end) + ImVec2(px(3), cell_.y), colour::accent, px(3));
      }
      if (tag.text.empty()) continue;
      if (lit) {
        draw.AddRectFilled(min, max, tag.variable == chosen ? colour::chosen : colour::control,
                           px(4));
      }
      draw_text(min + ImVec2(px(5), px(2)), tag.text, lit ? colour::text : colour::rgb(0x7C8598),
                Font::small_code);
      mark(tag.text, min, max);
    }
  }

  /// Help for the call that the caret is in, along the bottom.
  void draw_signature(Context& context) const {
    if (!context.editor_focused) return;
    const auto* help =
        document::enclosing_call(layout_.text, context.session.document().caret().at);
    if (!help) return;
    const ImVec2 max = ImGui::GetWindowPos() + ImGui::GetWindowSize();
    const ImVec2 min(ImGui::GetWindowPos().x, max.y - px(42));
    const float room = max.x - min.x - px(24);
    ImGui::GetWindowDrawList()->AddRectFilled(min, max, colour::raised);
    draw_text(min + ImVec2(px(12), px(5)), elide(help->signature, room, Font::small_code),
              colour::text, Font::small_code);
    draw_text(min + ImVec2(px(12), px(23)), elide(help->summary, room, Font::small), colour::dim,
              Font::small);
    mark(help->signature, min, max);
  }

  void draw_completions(Context& context) {
    Document& document = context.session.document();
    over_offers_ = false;
    if (!context.editor_focused ||
        offered_at_ != std::pair(document.revision(), document.caret().at)) {
      offers_ = {};
    }
    if (offers_.choices.empty()) return;
    constexpr int shown = 8;
    ImGui::SetNextWindowPos(place(offers_.from) + ImVec2(-px(10), cell_.y + px(2)));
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

  ScriptLayout layout_;
  std::tuple<int, std::uint64_t, bool, const void*> key_{-1, 0, false, nullptr};
  ImVec2 cell_, origin_;
  float right_ = 0;
  Caret last_caret_;
  int column_ = 0;
  std::size_t column_kept_at_ = std::string::npos;
  bool selecting_ = false;
  int hovered_tag_ = -1;

  document::Completions offers_;
  std::pair<std::uint64_t, std::size_t> offered_at_;
  int choice_ = 0;
  bool chose_ = false;  // with the arrows, so Enter completes instead of ending the line
  bool over_offers_ = false;
};

}  // namespace

std::unique_ptr<Panel> make_editor() { return std::make_unique<Editor>(); }

}  // namespace texelscope::ui
