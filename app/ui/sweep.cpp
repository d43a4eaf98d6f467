// The Sweep tab: a scalar, and its derivative, plotted against a param.
#include "app/document/sweep.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <implot.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "app/ui/panel.h"
#include "app/ui/plots.h"

namespace texelscope::ui {
namespace {

/// A menu's entries, each with its index in the program, and the one that was chosen.
struct Choices {
  std::vector<std::string> names;
  std::vector<int> indices;

  /// `wanted` keeps its meaning across edits. Until it is set, `fallback` is the place to show.
  int pick(const char* title, std::string& wanted, std::size_t fallback) const {
    const auto found = std::ranges::find(names, wanted);
    int place = static_cast<int>(found == names.end() ? fallback : found - names.begin());
    if (const int clicked = menu(title, names, place, px(150)); clicked >= 0) {
      wanted = names[place = clicked];
    }
    return indices[place];
  }
};

class SweepPanel : public Panel {
 public:
  const char* name() const override { return "Sweep"; }
  float height() const override { return 230; }

  void draw(Context& context) override {
    const document::Result& result = context.session.result();
    if (!result.recipe) return;
    const Program& program = result.recipe->program;
    Choices params, scalars;
    for (int i = 0; i < std::ssize(program.params()); ++i) {
      const Param& param = program.params()[i];
      if (param.is_tuple || !std::isfinite(param.high - param.low)) continue;
      params.names.push_back(param.name);
      params.indices.push_back(i);
    }
    const std::string viewed = result.recipe->variable().name;
    std::optional<std::size_t> viewed_place;
    for (int i = 0; i < std::ssize(program.variables()); ++i) {
      const Variable& variable = program.variables()[i];
      if (element_count(variable.shape) != 1 || std::ranges::contains(params.names, variable.name))
        continue;
      if (variable.name == viewed) viewed_place = scalars.names.size();
      scalars.names.push_back(variable.name.empty() ? "result" : variable.name);
      scalars.indices.push_back(i);
    }
    if (params.names.empty() || scalars.names.empty()) {
      return paragraph(
          "Plots a scalar and its derivative against a param. The script needs both, "
          "such as k = param(0.5, 0, 1) and error = mean((out - img)**2).");
    }

    ImGui::BeginGroup();
    label("Plot", colour::dim);
    const int variable =
        scalars.pick("Sweep value", scalar_, viewed_place.value_or(scalars.names.size() - 1));
    label("against", colour::dim);
    const int param = params.pick("Sweep param", param_, 0);
    ImGui::EndGroup();
    start(context, {program, {.variable = variable}, result.recipe->arguments}, param);
    plot(context, param);
  }

 private:
  /// Moving the swept param itself changes nothing but the marker.
  void start(Context& context, document::Recipe recipe, int param) {
    const document::Result& result = context.session.result();
    now_ = std::exchange(recipe.arguments.params[param], {0}).front();
    std::string key = fmt::format("{} {} {} {} {} {} {}", result.document, result.files, param,
                                  *recipe.output.variable, recipe.arguments.params,
                                  recipe.arguments.time, document::skeleton(recipe.program));
    // Were each live frame to cancel the last one's sweep, none would finish.
    const bool stale = result.frames != frames_ && !context.session.jobs().running("sweep");
    if ((key == key_ && !stale) || context.session.wishes.moving) return;
    key_ = std::move(key);
    frames_ = result.frames;
    context.session.jobs().start(
        "sweep", "Sweeping",
        [this, recipe, param, engine = *result.engine](document::Job& job) -> document::Finish {
          try {
            return [this, done = document::sweep(engine, recipe, param, 96, job)] {
              sweep_ = done;
              problem_.clear();
            };
          } catch (const Error& error) {
            return [this, problem = std::string(error.what())] { problem_ = problem; };
          }
        });
  }

  void plot(Context& context, int param) {
    ImGui::SetCursorPos({px(176), ImGui::GetStyle().WindowPadding.y});
    if (!problem_.empty()) return paragraph(problem_, colour::error);
    if (sweep_.params.empty()) return label("Sweeping…", colour::dim);
    const WithFont font(Font::small);
    if (!ImPlot::BeginPlot("##sweep", {-1, -1}, ImPlotFlags_NoMenus | ImPlotFlags_NoBoxSelect)) {
      return ImGui::Dummy({});
    }
    ImPlot::SetupAxes(nullptr, nullptr, ImPlotAxisFlags_AutoFit, ImPlotAxisFlags_AutoFit);
    ImPlot::SetupAxis(ImAxis_Y2, nullptr, ImPlotAxisFlags_AutoFit | ImPlotAxisFlags_AuxDefault);
    plot_line("value", sweep_.params, sweep_.values, colour::accent);
    const auto& program = context.session.result().program;
    if (ImPlot::DragLineX(0, &now_, {1, 1, 1, 0.7F}, px(1), ImPlotDragToolFlags_NoFit) && program &&
        param < std::ssize(program->params()) && !program->params()[param].is_tuple) {
      const auto [low, high] = std::minmax(sweep_.params.front(), sweep_.params.back());
      const double value = round_for_range(std::clamp(now_, low, high), high - low);
      context.session.set_param(param, {&value, 1});
      context.moving = true;
    }
    if (!sweep_.slopes.empty()) {
      ImPlot::SetAxes(ImAxis_X1, ImAxis_Y2);
      plot_line("grad (right axis)", sweep_.params, sweep_.slopes, colour::warning);
    }
    ImPlot::EndPlot();
    mark(fmt::format("Sweep to {:.4g} with grad {:.4g}", sweep_.values.back(),
                     sweep_.slopes.empty() ? NAN : sweep_.slopes.back()));
  }

  std::string scalar_, param_, key_, problem_;
  document::Sweep sweep_;
  std::uint64_t frames_ = 0;
  double now_ = 0;
};

}  // namespace

std::unique_ptr<Panel> make_sweep() { return std::make_unique<SweepPanel>(); }

}  // namespace texelscope::ui
