// `explain`: every sub-expression, tap and weight behind one pixel.
#include <fmt/format.h>

#include <limits>
#include <memory>

#include "app/cli/command.h"
#include "engine/inspect/report.h"

namespace texelscope::cli {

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
    const auto report = inspect::explain_report(engine, program, settings->at, settings->variable);
    fmt::print("{}", settings->json ? report.json + '\n' : report.text);
    return 0;
  };
}

}  // namespace texelscope::cli
