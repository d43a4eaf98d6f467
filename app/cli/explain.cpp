// `explain`: every sub-expression, tap and weight behind one pixel.
#include "engine/inspect/explain.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <memory>

#include "app/cli/command.h"
#include "app/cli/inspect_json.h"

namespace texelscope::cli {
namespace {

std::string aside(inspect::Role role) {
  const auto words = inspect::remark_on(role);
  return words.empty() ? "" : fmt::format("  [{}]", words);
}

void print_steps(const std::vector<inspect::Step>& steps) {
  constexpr std::size_t widest = 76;
  std::vector<std::string> sources;
  std::size_t width = 0;
  for (const auto& step : steps) {
    sources.push_back(std::string(2 * std::min(step.depth, 12), ' ') + step.title());
    width = std::max(width, std::min(sources.back().size(), widest));
  }
  auto role = inspect::Role::feeds;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const auto& step = steps[i];
    const bool starts = step.depth == 0;
    fmt::print("{:>4}  {:<{}}  {}{}\n", starts ? fmt::to_string(step.line) : "", sources[i], width,
               step.summary(), starts || step.role != role ? aside(step.role) : "");
    role = step.role;
  }
}

void print_sample(const inspect::SampleReading& sample) {
  fmt::print("\nLine {} samples {} ({}){}\n  {}\n", sample.line, sample.texture,
             fmt::join(sample.size, " x "), aside(sample.role), sample.options());
  if (!sample.result.values.empty()) fmt::print("  {}\n", sample.location());
  const auto rows = sample.table();
  std::array<std::size_t, 3> widths = {};
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const auto& row : rows) {
    fmt::print("    {:<{}}  {:<{}}  {:<{}}  {}\n", row[0], widths[0], row[1], widths[1], row[2],
               widths[2], row[3]);
  }
  for (const auto& note : sample.notes) fmt::print("  Note: {}.\n", note);
}

}  // namespace

Action explain_command(Flags& flags) {
  struct Settings {
    std::vector<std::int64_t> at;
    std::string variable;
    bool json = false;
  };
  const auto settings = std::make_shared<Settings>();
  auto& source = flags.source();
  flags.option(
      "--at", "X,Y", "The pixel, from 0; further numbers index the result's other axes",
      [=](const std::string& text) {
        using Limits = std::numeric_limits<std::int64_t>;
        for (const auto& word : split(text, ','))
          settings->at.push_back(to_integer(word, Limits::min(), Limits::max()));
      },
      Flags::Times::required);
  flags.option("--variable", "NAME", "Explain this variable, and not the result",
               settings->variable);
  flags.flag("--json", "Print one JSON object", settings->json);
  return [settings, &source] {
    const auto [program, engine] = source.program_and_engine();
    const auto index = inspect::pixel_index(program.variable(settings->variable), settings->at);
    const auto explanation =
        inspect::explain(engine, program, {{settings->variable}, program.arguments(), index});
    if (settings->json) {
      fmt::print("{}\n", to_json(explanation, program.text()));
      return 0;
    }
    fmt::print("{}  {}, on {}\n\n", explanation.title(), name_of(explanation.dtype),
               engine.device_name());
    print_steps(explanation.steps);
    for (const auto& sample : explanation.samples) print_sample(sample);
    for (const auto& note : explanation.notes) fmt::print("\nNote: {}.\n", note);
    return 0;
  };
}

}  // namespace texelscope::cli
