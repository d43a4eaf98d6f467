#include "app/ui/status.h"

#include <fmt/format.h>

#include <cmath>

#include "app/ui/dialogs.h"
#include "app/ui/live.h"

namespace texelscope::ui {
namespace {

std::string milliseconds(double ms) {
  return fmt::format("{:.{}f} ms", ms, ms < 1 ? 2 : ms < 10 ? 1 : 0);
}

void draw_progress(const document::Jobs::Progress& progress, double waiting) {
  const ImVec2 min = ImGui::GetCursorScreenPos() + ImVec2(0, px(5)), size(px(70), px(4));
  float from = 0, to = progress.fraction;
  if (to < 0) {
    from = 0.35F - 0.35F * static_cast<float>(std::cos(waiting * 4));
    to = from + 0.3F;
  }
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddRectFilled(min, min + size, colour::hovered, px(2));
  draw.AddRectFilled(min + ImVec2(size.x * from, 0), min + ImVec2(size.x * to, size.y),
                     colour::accent, px(2));
  ImGui::Dummy({size.x, px(13)});
  ImGui::SameLine();
  label(progress.label + "…", colour::text, Font::small);
}

/// Returns the button that was clicked, or -1.
int banner(const char* id, ImU32 tint, const std::string& text,
           std::initializer_list<const char*> buttons) {
  float reserved = 0;
  for (const char* name : buttons) reserved += text_size(name).x + px(24);
  const float width = std::min(text_size(text).x + reserved + px(32),
                               std::min(ImGui::GetWindowWidth() - px(24), px(760)));
  ImGui::SetCursorPosX(std::floor((ImGui::GetWindowWidth() - width) / 2));
  ImGui::PushStyleColor(ImGuiCol_ChildBg, colour::faded(colour::raised, 245));
  ImGui::PushStyleColor(ImGuiCol_Border, colour::faded(tint, 170));
  ImGui::PushStyleVar(ImGuiStyleVar_ChildRounding, px(6));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {px(12), px(6)});
  ImGui::BeginChild(id, {std::max(width, 1.F), 0},
                    ImGuiChildFlags_AutoResizeY | ImGuiChildFlags_Borders);
  ImGui::PopStyleVar(2);
  ImGui::PopStyleColor(2);
  ImGui::AlignTextToFramePadding();
  ImGui::PushTextWrapPos(std::max(width - reserved - px(12), px(40)));
  label(text);
  ImGui::PopTextWrapPos();
  int clicked = -1;
  for (int index = 0; const char* name : buttons) {
    ImGui::SameLine();
    if (index == 0 ? primary_button(name) : button(name)) clicked = index;
    ++index;
  }
  ImGui::EndChild();
  return clicked;
}

void draw_error(Context& context) {
  const document::Result& result = context.session.result();
  const Diagnostic& error = *result.error;
  if (result.device_failed) {
    const std::string text = "The GPU cannot run this script, which is unchanged: " + error.message;
    if (banner("error", colour::error, text, {"Use the CPU"}) == 0) {
      context.session.wishes.backend = BackendKind::cpu;
    }
  } else if (!error.span || !result.main) {
    banner("error", colour::error, Error(error).what(), {});
  } else {
    banner("error", colour::error,
           fmt::format("Line {} has an error. This is the last good result.",
                       position_of(result.error_text, error.span->begin).line),
           {});
  }
}

}  // namespace

void draw_status_bar(Context& context, Canvas& canvas, double waiting) {
  const document::Session& session = context.session;
  const document::Result& result = session.result();
  std::vector<std::pair<std::string, std::string>> facts;  // each with its explanation
  if (result.engine) {
    const bool gpu = result.engine->device() == Device::cuda;
    facts.emplace_back((gpu ? "CUDA: " : "") + result.device_name,
                       "The Run menu changes the back end.");
  }
  if (result.main && result.main->picture) {
    const std::string& why = result.main->picture->why_staged;
    facts.emplace_back(
        why.empty() ? "External memory" : "Staging copy: " + why,
        why.empty() ? "CUDA writes into Vulkan's image and buffer. No frame crosses the host."
                    : "Each frame reaches Vulkan through host memory.");
  }
  if (result.interpreted) {
    facts.emplace_back("interpreted " + milliseconds(result.run_ms),
                       "The kernels are still compiling. They give the same values, faster.");
  } else if (result.engine) {
    facts.emplace_back("compile " + milliseconds(result.compile_ms),
                       "Planning, compiling and loading the kernels");
    facts.emplace_back("evaluate " + milliseconds(result.run_ms), "The last run");
  }
  if (auto fact = live_fact(context)) facts.push_back(std::move(*fact));

  // Quick work shows nothing, so that the bar does not flicker while the user types.
  if (const auto progress = session.progress();
      progress && waiting > 0.2 && !session.wishes.moving) {
    draw_progress(*progress, waiting);
  } else if (session.notice && !session.notice->is_error) {
    label(session.notice->text, colour::good, Font::small);
    ImGui::SameLine(0, px(20));
    if (!canvas.draw_readout(context)) ImGui::Dummy({});
  } else if (!canvas.draw_readout(context)) {
    label("F1 lists the keys", colour::faint, Font::small);
  }

  ImGui::SameLine(0, px(20));
  const auto width_from = [&](std::size_t first) {
    float width = -px(20);
    for (std::size_t i = first; i < facts.size(); ++i)
      width += text_size(facts[i].first, Font::small).x + px(20);
    return width;
  };
  std::size_t first = 0;
  while (first < facts.size() && width_from(first) > ImGui::GetContentRegionAvail().x) ++first;
  align_right(std::max(width_from(first), 0.F));
  for (std::size_t i = first; i < facts.size(); ++i) {
    label(facts[i].first, facts[i].first == "External memory" ? colour::good : colour::dim,
          Font::small);
    tooltip(facts[i].second);
    ImGui::SameLine(0, px(20));
  }
  ImGui::Dummy({});
}

void draw_banners(Context& context) {
  document::Session& session = context.session;
  ImGui::SetCursorPos({0, px(12)});
  if (const auto& draft = session.keeper().orphan()) {
    const int clicked = banner("orphan", colour::warning,
                               fmt::format("Unsaved edits to {} were recovered.", draft->title),
                               {"Restore", "Delete them"});
    if (clicked == 0) leave_document(context, [](Context& c) { c.session.restore_orphan(); });
    if (clicked == 1) session.keeper().discard_orphan();
  }
  if (session.document().conflict()) {
    const int clicked =
        banner("conflict", colour::warning,
               session.document().title() + " changed on disk, and you have unsaved edits.",
               {"Keep mine", "Reload"});
    if (clicked >= 0) session.document().resolve_conflict(clicked == 1);
  }
  if (session.notice && session.notice->is_error &&
      banner("notice", colour::error, session.notice->text, {"Dismiss"}) == 0) {
    session.notice.reset();
  }
  if (session.result().error) draw_error(context);
  ImGui::Dummy({});
}

}  // namespace texelscope::ui
