// `sample` with a `like` preset, a point at a time.
#include "engine/cpu/lanes.h"
#include "engine/cpu/samplers.h"

namespace texelscope::cpu {
namespace {

struct OnEachLane {
  using Function = Sample;

  template <class Preset>
  static void run(const SampleBlock& block, int lanes) {
    sample_lanes<typename Preset::Texel, typename Preset::Value, typename Preset::Coord>(
        block, lanes, [&](const auto& source, auto at, int /*lane*/) {
          return Preset::sample(block.sampler, source, at);
        });
  }
};

}  // namespace

Sample find_preset_sample() {
  return [](const SampleBlock& block, int lanes) {
    find_preset_function<OnEachLane>(block.sampler, block.stored)(block, lanes);
  };
}

}  // namespace texelscope::cpu
