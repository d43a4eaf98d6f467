// The samplers of kernels/ are templates. These choose among their instances at run time.
#pragma once

#include <stdexcept>

#include "engine/core/visit.h"
#include "engine/graph/sampler_table.h"
#include "kernels/antialias.h"
#include "kernels/presets.h"
#include "kernels/texture_unit.h"

namespace texelscope::cpu {

/// Any filter or derivative for kernels/antialias.h: one copy of its loops serves them all.
struct AnyFilter {
  static constexpr int capacity = kernels::max_taps;
  kernels::Filter filter;
  int count;
  using Coarse = AnyFilter;
  static constexpr AnyFilter coarse() { return AnyFilter(kernels::Filter::linear); }
  constexpr explicit AnyFilter(kernels::Filter kind)
      : filter(kind), count(graph::tap_counts[kind]) {}

  template <kernels::Filter F, class Real>
  [[gnu::noinline]] static void weigh_as(const kernels::Sampler& sampler, int axis, Real fraction,
                                         Real rate, Real cubic_a, Real* weight) {
    using kernels::antialias::FixedFilter;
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
    static constexpr auto functions = graph::for_each_choice<kernels::Filter>(
        []<kernels::Filter F> { return &weigh_as<F, Real>; });
    functions[filter](sampler, axis, fraction, rate, cubic_a, weight);
  }
};

/// The preset L, for N taps along an axis and texels of type T.
template <kernels::Like L, int N, class T>
struct PresetSampler {
  static constexpr auto coordinate_type = graph::row_of(L).coordinate_type;
  using Texel = T;
  using Value = std::conditional_t<std::is_same_v<T, double>, double, float>;
  using Coord =
      std::conditional_t<!coordinate_type, Value,
                         std::conditional_t<coordinate_type == DType::float64, double, float>>;

  template <class Source>
  [[gnu::always_inline]] static auto sample(const kernels::Sampler& sampler, const Source& source,
                                            kernels::Vec<Coord, 3> at) {
    if constexpr (L == kernels::Like::cuda) {
      return kernels::sample_like_cuda(sampler, source, at);
    } else {
      return kernels::sample_like<L, N>(sampler, source, at);
    }
  }
};

/// Whether the checker can give the preset a texture of this type.
constexpr bool can_receive(const graph::Preset& preset, DType texels) {
  if (preset.images_as_floats && (texels == DType::uint8 || texels == DType::uint16)) return true;
  for (int i = 0; i < dtype_count; ++i) {
    const auto type = static_cast<DType>(i);
    const bool offered = preset.types.contains(type) || preset.nearest_types.contains(type);
    if (offered && graph::preset_texels(type) == texels) return true;
  }
  return false;
}

template <class Job, kernels::Like L, class T, DType Stored>
constexpr auto preset_functions = graph::for_each_choice<kernels::Filter>([]<kernels::Filter F> {
  constexpr const graph::Preset& preset = graph::row_of(L);
  // The texture unit's model reads its filter at run time.
  constexpr int taps = L == kernels::Like::cuda ? 0 : kernels::tap_count<F>;
  if constexpr (L != kernels::Like::exact && preset.filters.contains(F) &&
                can_receive(preset, Stored)) {
    return typename Job::Function(Job::template run<PresetSampler<L, taps, T>>);
  } else {
    return typename Job::Function();
  }
});

/// `Job::run<PresetSampler<...>>`, a `Job::Function`, for a sampler whose `like` is not "exact".
/// Only what the table of presets allows is compiled.
template <class Job>
Job::Function find_preset_function(const kernels::Sampler& sampler, DType stored) {
  const auto function = visit_type(stored, [&]<class T>(T) {
    static constexpr auto functions = graph::for_each_choice<kernels::Like>(
        []<kernels::Like L> { return preset_functions<Job, L, T, type_stored_as<T>>; });
    return functions[sampler.like][sampler.filter];
  });
  if (!function) throw std::logic_error("a preset was given a filter or a type that it lacks");
  return function;
}

}  // namespace texelscope::cpu
