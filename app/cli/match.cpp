// `match`: which sampler conventions produce someone else's file.
#include "engine/inspect/match.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <memory>

#include "app/cli/command.h"
#include "app/cli/inspect_json.h"
#include "engine/inspect/text.h"
#include "engine/inspect/trial.h"
#include "engine/io/load.h"

namespace texelscope::cli {
namespace {

void print_match(const inspect::Match& match, const std::string& script) {
  fmt::print("{}\n", match.verdict);
  for (const auto& note : match.notes) fmt::print("{}\n", note);
  fmt::print("\nrank  {:<9}  {:<9}  options of sample({}, ...)\n", "RMSE", "max error",
             match.texture);
  for (const auto& candidate : match.candidates) {
    fmt::print("{:>4}  {:<9.3g}  {:<9.3g}  {}\n", candidate.rank, candidate.errors.rmse,
               candidate.errors.max, candidate.options);
    for (const auto& change : candidate.changes) fmt::print("{:28}  and {}\n", "", change);
  }
  const auto& best = match.candidates[0];
  if (best.fit == inspect::Fit::none) return;
  fmt::print("\n{}\n", best.script == script ? "The first is the script as it is."
                                             : "The lines that the first changes or adds:");
  const auto before = inspect::lines_of(script);
  for (const auto line : inspect::lines_of(best.script)) {
    if (!std::ranges::contains(before, line)) fmt::print("  {}\n", line);
  }
}

}  // namespace

Action match_command(Flags& flags) {
  struct Settings {
    std::string reference;
    std::string texture;
    bool json = false;
  };
  const auto settings = std::make_shared<Settings>();
  auto& source = flags.source();
  flags.option("--reference", "FILE", "What the other code produced", settings->reference,
               Flags::Times::required);
  flags.option("--texture", "NAME",
               "Vary the samples of this texture; by default, of the last one sampled",
               settings->texture);
  flags.flag("--json", "Print one JSON object", settings->json);
  return [settings, &source] {
    const std::string& script = source.text();
    if (source.backend == BackendKind::cuda) {
      throw UsageError(
          "--backend: the search runs on the CPU, where a candidate needs no compiling; "
          "like=\"cuda\" has the same bits there");
    }
    auto reference = std::async(std::launch::async, [&] { return io::load(settings->reference); });
    source.options.loader = inspect::remembering(source.options.loader);
    source.program();  // for its warnings
    const auto match = inspect::match(script, reference.get(), {source.options, settings->texture});
    if (settings->json) {
      fmt::print("{}\n", to_json(match));
    } else {
      print_match(match, script);
    }
    return 0;
  };
}

}  // namespace texelscope::cli
