// `match`: which sampler conventions produce someone else's file.
#include <fmt/format.h>

#include <future>
#include <memory>

#include "app/cli/command.h"
#include "app/link/frame.h"
#include "engine/inspect/report.h"
#include "engine/inspect/trial.h"
#include "engine/io/load.h"

namespace texelscope::cli {

Action match_command(Flags& flags) {
  struct Settings {
    std::string reference;
    std::string texture;
    bool json = false;
  };
  const auto settings = std::make_shared<Settings>();
  auto& source = flags.source();
  flags.option("--reference", "FILE", "What the other code produced; live:NAME for a live array",
               settings->reference, Flags::Times::required);
  flags.option("--texture", "NAME",
               "Vary the samples of this texture; by default, of the last one sampled",
               settings->texture);
  flags.flag("--json", "Print one JSON object", settings->json);
  return [settings, &source] {
    const std::string& script = source.text();
    if (source.device) {
      source.engine();  // one that is not there is still a mistake
    } else if (source.backend == BackendKind::cuda) {
      throw UsageError(
          "--backend: the search runs on the CPU, where a candidate needs no compiling; "
          "like=\"cuda\" has the same bits there");
    }
    auto reference = std::async(std::launch::async, [&] {
      constexpr std::string_view live = "live:";
      const std::string& name = settings->reference;
      return name.starts_with(live) ? link::as_asset(source.options.live(name.substr(live.size())))
                                    : io::load(name);
    });
    source.options.loader = inspect::remembering(source.options.loader);
    source.program();  // for its warnings
    const auto report =
        inspect::match_report(script, reference.get(), {source.options, settings->texture});
    fmt::print("{}", settings->json ? report.json + '\n' : report.text);
    return 0;
  };
}

}  // namespace texelscope::cli
