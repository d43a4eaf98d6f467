// The texels and weights of a block of samples, from the functions in kernels/. It is included
// once for each instruction set.
#if defined(TEXELSCOPE_TAPS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXELSCOPE_TAPS_INL_H
#undef TEXELSCOPE_TAPS_INL_H
#else
#define TEXELSCOPE_TAPS_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <utility>

#include "engine/cpu/block.h"
#include "engine/graph/sampler_table.h"
#include "kernels/address.h"
#include "kernels/arithmetic.h"
#include "kernels/filters.h"

HWY_BEFORE_NAMESPACE();
namespace texelscope::cpu::HWY_NAMESPACE {

using kernels::Address;
using kernels::Filter;

// Rows of exactly a block would compete for the same few cache sets.
inline constexpr int padded_lanes = block_lanes + 16;

template <class Real>
struct AxisTaps {
  alignas(64) int texel[kernels::max_taps][padded_lanes];
  alignas(64) Real weight[kernels::max_taps][padded_lanes];
  std::pair<int, int> reach;  // the lowest and highest index of any tap, before the address mode
};

enum Hazard { at_edge = 1, at_end = 2 };

template <class Real>
struct Taps {
  AxisTaps<Real> axes[3];
  alignas(64) Real fractions[block_lanes];  // summed over the axes
  alignas(64) int hazards[block_lanes];
  alignas(64) std::int64_t first[padded_lanes];  // the offset of the first tap
  int count;
  bool interpolates;
};

template <class Coord, class Real>
HWY_NOINLINE void locate_all(const Coord* HWY_RESTRICT x, Address address, int size,
                             int* HWY_RESTRICT index, Real* HWY_RESTRICT fraction, int lanes) {
  int far = 0;
  for (int i = 0; i < whole_groups(lanes); ++i) {
    const Coord whole = std::floor(x[i]);
    const bool near = std::fabs(whole) < Coord{kernels::far_away};
    index[i] = static_cast<int>(near ? whole : 0);
    fraction[i] = static_cast<Real>(x[i] - whole);
    far |= !near;
  }
  for (int i = 0; far && i < lanes; ++i) {
    const auto position =
        address == Address::wrap         ? kernels::locate<Address::wrap, Real>(x[i], size)
        : address == Address::mirror     ? kernels::locate<Address::mirror, Real>(x[i], size)
        : address == Address::reflect101 ? kernels::locate<Address::reflect101, Real>(x[i], size)
                                         : kernels::locate<Address::clamp, Real>(x[i], size);
    index[i] = position.index;
    fraction[i] = position.fraction;
  }
}

template <Filter F, class Real>
[[gnu::cold]] HWY_NOINLINE void differentiate_all(const SampleBlock& block, int axis,
                                                  const Real* fraction, AxisTaps<Real>& taps,
                                                  int lanes) {
  const int order = block.sampler.derivative[axis];
  const bool by_a = block.sampler.by_cubic_a[axis];
  const auto a = static_cast<Real>(block.cubic_a);
  constexpr int most = graph::row_of(F).degree.value_or(kernels::max_derivative);
  for (int i = 0; i < lanes; ++i) {
    const auto weights = kernels::differentiated_weights<F, most>(fraction[i], a, order, by_a);
    for (int k = 0; k < kernels::tap_count<F>; ++k) taps.weight[k][i] = weights[k];
  }
}

// Finds the weights, and turns each index into that of its first tap.
template <Filter F, class Real>
HWY_NOINLINE void weigh_all(const SampleBlock& block, int axis, int* HWY_RESTRICT index,
                            const Real* HWY_RESTRICT fraction, Taps<Real>& all, int lanes) {
  AxisTaps<Real>& taps = all.axes[axis];
  const auto a = static_cast<Real>(block.cubic_a);
  all.count = kernels::tap_count<F>;
  all.interpolates &= kernels::interpolates<F>;
  const int end = whole_groups(lanes);
  int lowest = kernels::far_away, highest = -kernels::far_away;
  _Pragma("GCC ivdep") for (int i = 0; i < end; ++i) {
    const int first = index[i] = kernels::first_tap<F, Real>({index[i], fraction[i]});
    lowest = first < lowest ? first : lowest;
    highest = first > highest ? first : highest;
    all.fractions[i] += fraction[i];
    const auto weights = kernels::filter_weights<F>(fraction[i], a);
    TEXELSCOPE_UNROLL
    for (int k = 0; k < kernels::tap_count<F>; ++k) taps.weight[k][i] = weights[k];
  }
  taps.reach = {lowest, highest + kernels::tap_count<F> - 1};
  if constexpr (F != Filter::nearest) {
    if (block.sampler.derivative[axis] == 0 && !block.sampler.by_cubic_a[axis]) return;
    all.interpolates = false;
    differentiate_all<F>(block, axis, fraction, taps, lanes);
  }
}

template <Address A>
HWY_NOINLINE void address_all(int* HWY_RESTRICT first, int size, int count,
                              int (*HWY_RESTRICT texel)[padded_lanes], int lanes) {
  const int period = kernels::period_of<A>(size);
  const int end = whole_groups(lanes);
  if constexpr (kernels::is_periodic<A>) {
    int outside = 0;
    for (int i = 0; i < end; ++i)
      outside |= static_cast<unsigned>(first[i]) >= static_cast<unsigned>(period);
    if (outside) {
      for (int i = 0; i < end; ++i)
        first[i] -= period * static_cast<int>(std::floor(static_cast<double>(first[i]) / period));
    }
  }
  for (int k = 0; k < count; ++k) {
    for (int i = 0; i < end; ++i) {
      texel[k][i] = kernels::fold<A>(first[i], size);
      first[i] = kernels::is_periodic<A> && first[i] + 1 == period ? 0 : first[i] + 1;
    }
  }
}

// What every address mode does with taps that are inside the texture.
[[maybe_unused]] static void leave_all(int* HWY_RESTRICT first, int, int count,
                                       int (*HWY_RESTRICT texel)[padded_lanes], int lanes) {
  for (int k = 0; k < count; ++k) {
    for (int i = 0; i < whole_groups(lanes); ++i) texel[k][i] = first[i] + k;
  }
}

template <class Real>
HWY_NOINLINE void find_taps(const SampleBlock& block, Taps<Real>& taps, int lanes) {
  static constexpr auto weigh =
      graph::for_each_choice<Filter>([]<Filter F> { return &weigh_all<F, Real>; });
  static constexpr auto address =
      graph::for_each_choice<Address>([]<Address A> { return &address_all<A>; });
  const auto& sampler = block.sampler;
  taps.interpolates = true;
  for (int i = 0; i < whole_groups(lanes); ++i) taps.fractions[i] = 0;
  for (int axis = 0; axis < sampler.dimensions; ++axis) {
    alignas(64) int index[block_lanes];
    alignas(64) Real fraction[block_lanes];
    const void* x = block.coordinates[axis];
    if (block.coordinate == DType::float64) {
      locate_all(static_cast<const double*>(x), sampler.address[axis], block.texture.size[axis],
                 index, fraction, lanes);
    } else {
      locate_all(static_cast<const float*>(x), sampler.address[axis], block.texture.size[axis],
                 index, fraction, lanes);
    }
    weigh[sampler.filter](block, axis, index, fraction, taps, lanes);
    AxisTaps<Real>& along = taps.axes[axis];
    const bool inside = along.reach.first >= 0 && along.reach.second < block.texture.size[axis];
    (inside ? leave_all : address[sampler.address[axis]])(index, block.texture.size[axis],
                                                          taps.count, along.texel, lanes);
  }
}

/// Marks pixels whose taps an address mode has moved, and those where reading four elements at a
/// tap could pass the end of the array.
[[maybe_unused]] static HWY_NOINLINE void find_hazards(const SampleBlock& block, Taps<float>& taps,
                                                       int lanes) {
  const int end = whole_groups(lanes);
  const int spare = 4 - block.channels;
  const int last = taps.count - 1;
  int* HWY_RESTRICT hazards = taps.hazards;
  for (int i = 0; i < end; ++i) hazards[i] = spare > 0 ? at_end : 0;
  for (int axis = 0; axis < block.sampler.dimensions; ++axis) {
    const auto stride = block.texture.stride[axis];
    const int last_safe = stride == 0 ? -1
                                      : block.texture.size[axis] - 1 -
                                            static_cast<int>((spare + stride - 1) / stride);
    const bool too_wide = static_cast<std::uint32_t>(stride) != stride;
    const auto [lowest, highest] = taps.axes[axis].reach;
    if (lowest >= 0 && highest <= last_safe && !too_wide) {
      for (int i = 0; spare > 0 && i < end; ++i) hazards[i] &= at_edge;
      continue;
    }
    const int* HWY_RESTRICT low = taps.axes[axis].texel[0];
    const int* HWY_RESTRICT high = taps.axes[axis].texel[last];
    for (int i = 0; i < end; ++i) {
      const bool moved = (low[i] < 0) | (high[i] - low[i] != last) | too_wide;
      const bool outside = (low[i] < 0) & (high[i] < 0) & (block.texture.size[axis] >= last);
      hazards[i] = ((moved | (high[i] > last_safe)) & !outside) ? hazards[i] : hazards[i] & at_edge;
      hazards[i] |= moved;
    }
  }
}

/// Finds `first`, for the pixels that have no hazard.
template <int Dimensions>
HWY_NOINLINE void find_offsets(const SampleBlock& block, Taps<float>& taps, int lanes) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::ScalableTag<std::int64_t> wide;
  const hn::Rebind<std::int32_t, decltype(wide)> narrow;
  const hn::Repartition<std::uint32_t, decltype(wide)> halves;
  const auto widen = [&](const void* from, int i) {
    return PromoteTo(wide, Load(narrow, static_cast<const std::int32_t*>(from) + i));
  };
  const SampleBlock own = block;  // which no store below can change
  const int end = whole_groups(lanes);
  for (int i = 0; i < end; i += static_cast<int>(Lanes(wide))) {
    auto offset = own.index_type == DType::int64
                      ? Load(wide, static_cast<const std::int64_t*>(own.origin) + i)
                      : widen(own.origin, i);
    for (int axis = 0; axis < Dimensions; ++axis) {
      // 32 by 32 bits is one instruction. The compiler would take three, for 64 by 64.
      const auto product =
          MulEven(BitCast(halves, widen(taps.axes[axis].texel[0], i)),
                  Set(halves, static_cast<std::uint32_t>(own.texture.stride[axis])));
      offset = Add(offset, BitCast(wide, product));
    }
    Store(offset, wide, taps.first + i);
  }
  std::fill_n(taps.first + end, padded_lanes - block_lanes, 0);
}

}  // namespace texelscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
