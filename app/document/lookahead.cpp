#include "app/document/lookahead.h"

#include <fmt/format.h>

#include <utility>

#include "app/document/script_edits.h"

namespace texelscope::document {

void Lookahead::follow(const Results& results) {
  const Result& result = results.latest();
  if (!result.recipe || result.engine->device() != Device::cuda) return;
  if (!results.up_to_date() || result.error || result.interpreted) {
    if (jobs_.running("ahead")) done_for_.clear();
    return jobs_.cancel("ahead");
  }
  const Recipe& recipe = *result.recipe;
  const std::string key =
      fmt::format("{} {} {} {}", result.document, result.files, recipe.output.variable.value_or(-1),
                  skeleton(recipe.program));
  if (recipe.program.samples().empty() || std::exchange(done_for_, key) == key) return;
  // NVRTC does much of its work under one lock, and heeds a cancel only between phases. So this
  // takes one thread, and keeps out of the way of someone who is typing.
  const std::chrono::milliseconds pause(document_.typing() ? 1500 : 100);
  jobs_.start("ahead", {},
              [recipe, pause, engine = *result.engine,
               options = inputs_.supply(document_.options())](Job& job) {
                job.pause(pause);
                for (const std::string& text : likely_next(recipe.program)) {
                  job.check();
                  try {
                    engine.precompile(Program(text, options), {recipe.output}, job.stop);
                  } catch (const Error&) {
                    continue;  // if the user picks this one, it fails again and they are told why
                  }
                }
                return Finish();
              });
}

}  // namespace texelscope::document
