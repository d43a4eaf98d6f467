// `sample` with antialias=True, a point at a time.
#include "kernels/antialias.h"

#include "engine/cpu/lanes.h"
#include "engine/cpu/samplers.h"

namespace texelscope::cpu {
namespace {

using kernels::Filter;
using kernels::antialias::FixedFilter;

template <class Real, class Coord, class Weights>
[[gnu::always_inline]] inline void sample_with(const SampleBlock& block,
                                               const kernels::Sampler& sampler, Weights filter,
                                               int lanes) {
  sample_lanes<Real, Real, Coord>(
      block, lanes, [&](const auto& source, auto at, int lane) __attribute__((always_inline)) {
        kernels::Vec<float, 3> ddx{}, ddy{};
        for (int axis = 0; axis < sampler.dimensions; ++axis) {
          ddx[axis] = static_cast<float>(static_cast<const Coord*>(block.ddx[axis])[lane]);
          ddy[axis] = static_cast<float>(static_cast<const Coord*>(block.ddy[axis])[lane]);
        }
        return kernels::sample_footprint(sampler, filter, source, at, ddx, ddy,
                                         static_cast<Real>(block.cubic_a));
      });
}

// What most scripts ask for, with the instructions that it needs to be quick.
#ifdef __x86_64__
[[gnu::target("avx2,fma")]] void sample_linear_image(const SampleBlock& block, int lanes) {
  kernels::Sampler sampler = block.sampler;
  sampler.dimensions = 2;
  sample_with<float, float>(block, sampler, FixedFilter<Filter::linear, -1>(), lanes);
}
#endif

void sample_block(const SampleBlock& block, int lanes) {
  const auto& sampler = block.sampler;
  const AnyFilter filter(sampler.filter);
  if (block.result == DType::float64)
    return sample_with<double, double>(block, sampler, filter, lanes);
  if (block.coordinate == DType::float64)
    return sample_with<float, double>(block, sampler, filter, lanes);
#ifdef __x86_64__
  if (sampler.filter == Filter::linear && sampler.dimensions == 2 &&
      !kernels::is_derivative(sampler) && uses_avx2()) {
    return sample_linear_image(block, lanes);
  }
#endif
  sample_with<float, float>(block, sampler, filter, lanes);
}

}  // namespace

Sample find_antialiased_sample() { return sample_block; }

}  // namespace texelscope::cpu
