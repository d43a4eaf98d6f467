// The bar above the picture: what is shown, and how its values become colours.
#include <fmt/format.h>

#include "app/ui/canvas.h"

namespace texelscope::ui {
namespace {

using document::Shown;

void draw_subject(Context& context, const Shown& shown) {
  const document::Result& result = context.session.result();
  const std::string name = result.recipe->variable().name;
  ImGui::AlignTextToFramePadding();
  if (context.session.wishes.variable && result.recipe->output.variable) {
    if (toggle(elide(name.empty() ? "expression" : name, px(120)) + "  ×", true,
               "Back to the result (Esc)")) {
      context.session.wishes.variable.reset();
    }
  } else {
    label(elide(name.empty() ? "result" : name, px(120)), colour::text, Font::bold);
  }
  ImGui::SameLine();
  label(document::brief_type(shown.shape, shown.dtype), colour::dim, Font::code);
  tooltip(fmt::format("{} {} {}", to_string(shown.shape), name_of(shown.dtype), shown.layout));
}

void draw_forms(View& view, const Shown& shown) {
  constexpr const char* names[] = {"As picture", "As table", "As plot"};
  if (!shown.host || !shown.picture) return;
  same_line_if_fits(px(170), px(14));
  for (const Form form : {Form::picture, Form::table, Form::plot}) {
    if (!can_show_as(shown, form)) continue;
    if (form != Form::picture) ImGui::SameLine(0, px(2));
    if (toggle(names[static_cast<int>(form)], view.form_of(shown) == form)) {
      view.form = form;
    }
  }
}

void draw_look(View& view, const Shown& shown, bool difference) {
  if (shown.channels > 1) {
    constexpr const char* names[] = {"All", "R", "G", "B", "A"};
    same_line_if_fits(px(150), px(14));
    const int clicked = segments(std::span(names).first(shown.channels + 1), view.isolate + 1);
    if (clicked >= 0) view.isolate = clicked - 1;
  }
  same_line_if_fits(px(170), px(14));
  ImGui::SetNextItemWidth(px(66));
  const double least = -64, most = 64;
  ImGui::DragScalar("##exposure", ImGuiDataType_Double, &view.exposure, 0.03F, &least, &most,
                    "%+.1f EV", ImGuiSliderFlags_AlwaysClamp);
  mark("Exposure");
  if (ImGui::IsItemClicked(ImGuiMouseButton_Right)) view.exposure = 0;
  tooltip("Exposure. Drag it, click to type, or right-click to reset.");
  ImGui::BeginDisabled(difference);
  ImGui::SameLine(0, px(2));
  if (toggle("Auto", view.is_auto_range() || difference,
             "Stretch the values' range to fill the display's")) {
    view.auto_range = !view.is_auto_range();
  }
  ImGui::SameLine(0, px(2));
  if (toggle("sRGB", view.is_srgb() && !difference,
             "Take the values as linear light, and encode them for the display")) {
    view.srgb = !view.is_srgb();
  }
  ImGui::EndDisabled();
  if (shown.channels == 1 || view.isolate >= 0 || difference) {
    same_line_if_fits(px(92), px(2));
    const std::vector<std::string> maps(colour_map_names.begin(), colour_map_names.end());
    const int clicked =
        menu("Colour map", maps, difference && view.map == 0 ? 1 : view.map, px(92));
    if (clicked >= 0) view.map = clicked;
  }
}

/// Says that there are NaNs or infinities, however few, and leads to the first.
void draw_non_finite(View& view, const Shown& shown) {
  if (!shown.summary) return;
  const display::Tally& all = shown.summary->all;
  const auto badge = [&](long long count, long long at, const char* kind, ImU32 tint) {
    if (count == 0) return;
    const std::string text = fmt::format("{} {}", grouped(count), kind);
    same_line_if_fits(text_size(text).x + px(16), px(6));
    ImGui::PushStyleColor(ImGuiCol_Text, tint);
    ImGui::PushStyleColor(ImGuiCol_Button, colour::faded(tint, 36));
    if (button(text, "Go to the first")) view.go_to({at % shown.width, at / shown.width});
    ImGui::PopStyleColor(2);
  };
  badge(all.nans, all.nan_at, "NaN", colour::not_a_number);
  badge(all.infinities, all.infinity_at, "inf", colour::warning);
}

void draw_zoom(View& view) {
  same_line_if_fits(px(130));
  align_right(px(130));
  const ImVec2 at = ImGui::GetCursorScreenPos();
  const std::string percent = fmt::format("{:.{}f}%", view.zoom * 100, view.zoom < 0.1 ? 1 : 0);
  ImGui::Dummy({px(52), ImGui::GetFrameHeight()});
  draw_text(at + ImVec2(px(46) - text_size(percent).x, px(4)), percent, colour::dim);
  mark(percent);
  ImGui::SameLine(0, 0);
  if (toggle("Fit", view.fit, "F", px(38))) view.fit = true;
  ImGui::SameLine(0, px(2));
  if (toggle("1:1", !view.fit && view.zoom == 1, "1", px(38))) view.zoom_to(1, view.centre);
}

void draw_slices(Context& context, const Shown& shown) {
  for (const int axis : shown.axes.sliced) {
    if (axis != shown.axes.sliced.front()) same_line_if_fits(px(260), px(14));
    const std::string name =
        shown.layout.empty() ? fmt::format("axis {}", axis) : shown.layout.substr(axis, 1);
    ImGui::AlignTextToFramePadding();
    label(name, colour::dim);
    ImGui::SameLine();
    const std::int64_t first = 0, last = shown.shape[axis] - 1;
    std::int64_t& chosen = context.session.wishes.slices[axis];
    std::int64_t index = std::min(chosen, last);
    ImGui::SetNextItemWidth(px(210));
    ImGui::PushStyleColor(ImGuiCol_SliderGrab, colour::chosen);
    ImGui::PushStyleColor(ImGuiCol_SliderGrabActive, colour::chosen);
    if (ImGui::SliderScalar(("##" + name).c_str(), ImGuiDataType_S64, &index, &first, &last,
                            axis == shown.axes.channel ? "from channel %lld" : "%lld",
                            ImGuiSliderFlags_AlwaysClamp)) {
      chosen = index;
    }
    ImGui::PopStyleColor(2);
    mark("Slice " + name);
  }
}

}  // namespace

void draw_toolbar(Context& context) {
  View& view = context.view;
  const document::Result& result = context.session.result();
  const Shown* shown = view.displayed(result);
  if (!shown) {
    ImGui::Dummy({1, ImGui::GetFrameHeight()});
    return;
  }
  draw_subject(context, *result.main);
  if (shown->width * shown->height <= 4096 || can_show_as(*shown, Form::plot) ||
      view.form_of(*shown) != Form::picture || view.form) {
    draw_forms(view, *shown);
  }
  if (view.form_of(*shown) == Form::picture) {
    draw_look(view, *shown, view.shows_difference(result));
    draw_non_finite(view, *shown);
    draw_zoom(view);
    context.wants_summaries |= view.is_auto_range() || view.shows_difference(result);
  }
  draw_slices(context, *shown);
}

}  // namespace texelscope::ui
