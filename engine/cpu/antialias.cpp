// `sample` with antialias=True, a point at a time.
#include "kernels/antialias.h"

#include <array>

#include "engine/cpu/lanes.h"

namespace texelscope::cpu {
namespace {

using kernels::Filter;
using kernels::antialias::FixedFilter;

// Any filter or derivative, chosen at run time: one copy of the loops serves them all.
struct AnyFilter {
  static constexpr int capacity = kernels::max_taps;
  Filter filter;
  int count;
  using Coarse = AnyFilter;
  static AnyFilter coarse() { return {Filter::linear, 2}; }

  template <Filter F, class Real>
  [[gnu::noinline]] static void weigh_as(const kernels::Sampler& sampler, int axis, Real fraction,
                                         Real rate, Real cubic_a, Real* weight) {
    if (kernels::is_derivative(sampler)) {
      FixedFilter<F, kernels::max_footprint_derivative>().weigh(sampler, axis, fraction, rate,
                                                                cubic_a, weight);
    } else {
      FixedFilter<F, -1>().weigh(sampler, axis, fraction, rate, cubic_a, weight);
    }
  }

  template <class Real>
  void weigh(const kernels::Sampler& sampler, int axis, Real fraction, Real rate, Real cubic_a,
             Real* weight) const {
    using enum Filter;
    static constexpr std::array functions = {weigh_as<linear, Real>,   weigh_as<nearest, Real>,
                                             weigh_as<cubic, Real>,    weigh_as<bspline, Real>,
                                             weigh_as<mitchell, Real>, weigh_as<lanczos3, Real>};
    functions[static_cast<int>(filter)](sampler, axis, fraction, rate, cubic_a, weight);
  }
};

template <class Real, class Coord, class Weights>
[[gnu::always_inline]] inline void sample_with(const SampleBlock& block,
                                               const kernels::Sampler& sampler, Weights filter,
                                               int lanes) {
  sample_lanes<Real, Real, Coord>(
      block, lanes, [&](const auto& source, auto at, int lane) __attribute__((always_inline)) {
        Coord extras[9] = {};
        for (int i = 0; i < 3 * sampler.dimensions; ++i)
          extras[i] = static_cast<const Coord*>(block.extras[i])[lane];
        return kernels::sample_pyramid(sampler, filter, source, at, extras,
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
  const Filter kind = sampler.filter;
  const AnyFilter filter{kind, kind == Filter::nearest    ? 1
                               : kind == Filter::linear   ? 2
                               : kind == Filter::lanczos3 ? 6
                                                          : 4};
  if (block.result == DType::float64)
    return sample_with<double, double>(block, sampler, filter, lanes);
  if (block.coordinate == DType::float64)
    return sample_with<float, double>(block, sampler, filter, lanes);
#ifdef __x86_64__
  if (kind == Filter::linear && sampler.dimensions == 2 && !kernels::is_derivative(sampler) &&
      __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return sample_linear_image(block, lanes);
  }
#endif
  sample_with<float, float>(block, sampler, filter, lanes);
}

}  // namespace

Sample find_antialiased_sample() { return sample_block; }

}  // namespace texelscope::cpu
