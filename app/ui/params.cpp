// Sliders and colour pickers for the script's params, and the clock.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/ui/panel.h"

namespace texelscope::ui {
namespace {

class Params : public Panel {
 public:
  const char* name() const override { return "Params"; }

  void draw(Context& context) override {
    const auto& program = context.session.result().program;
    if (!program || !program->uses_time()) context.playing = false;
    if (!program || (program->params().empty() && !program->uses_time())) return;
    if (context.session.up_to_date() && program->text() == context.session.document().text())
      held_ = -1;
    heading("Params");
    for (int i = 0; i < std::ssize(program->params()); ++i) {
      ImGui::PushID(i);
      draw_param(context, i, program->params()[i]);
      ImGui::PopID();
    }
    if (program->uses_time()) draw_clock(context, *program);
    ImGui::Spacing();
  }

 private:
  void draw_param(Context& context, int index, const Param& param) {
    const bool ahead = index == held_ && values_.size() == param.value.size();
    std::vector<double> values = ahead ? values_ : param.value;
    bool changed = false;
    field(param.name);
    ImGui::BeginGroup();
    if (param.is_tuple && (values.size() == 3 || values.size() == 4)) {
      changed = colour_picker(param.name, values);
      context.moving |= picking_colour(param.name);
      ImGui::SameLine(0, px(4));
    }
    const auto count = static_cast<float>(values.size());
    const float width = (ImGui::GetContentRegionAvail().x - px(4) * (count - 1)) / count;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (i > 0) ImGui::SameLine(0, px(4));
      ImGui::SetNextItemWidth(std::max(width, px(8)));
      changed |= slider(param.is_tuple ? fmt::format("{}[{}]", param.name, i) : param.name,
                        values[i], param.low, param.high);
      context.moving |= held();
      if (!held())
        tooltip(fmt::format("{} to {}. Ctrl+click to type a value.", param.low, param.high));
    }
    ImGui::EndGroup();
    if (changed && std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) {
      context.session.set_param(index, values);
      held_ = index;
      values_ = std::move(values);
    }
  }

  void draw_clock(Context& context, const Program& program) {
    double time = context.session.wishes.time.value_or(program.arguments().time);
    field("time");
    if (toggle(context.playing ? "Pause" : "Play", context.playing, "Space", px(56))) {
      context.playing = !context.playing;
    }
    ImGui::SameLine(0, px(4));
    ImGui::SetNextItemWidth(-FLT_MIN);
    if (context.playing && was_playing_) {
      time = std::round((time + ImGui::GetIO().DeltaTime) * 1000) / 1000;
    }
    was_playing_ = context.playing;  // the first frame's step would be the whole idle spell
    if (slider("time", time, 0, end_)) context.playing = false;
    if (!held()) end_ = std::max(10.0, 10 * std::ceil(time / 10));
    context.moving |= held() || context.playing;
    context.session.wishes.time = time;
  }

  // The program lags behind a drag, so the slider shows its own values until that has caught up.
  int held_ = -1;
  std::vector<double> values_;
  bool was_playing_ = false;
  double end_ = 10;
};

}  // namespace

std::unique_ptr<Panel> make_params() { return std::make_unique<Params>(); }

}  // namespace texelscope::ui
