// `sample` with like="exact". Texels and weights are found an axis at a time, across lanes; then
// each pixel is summed with its channels in one vector. Rare pixels take a plain loop instead.
#include "engine/cpu/targets.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "engine/core/visit.h"
#include "engine/cpu/block.h"
#include "engine/graph/sampler_table.h"
#include "kernels/address.h"
#include "kernels/arithmetic.h"
#include "kernels/filters.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/cpu/sample.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "engine/cpu/taps-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texelscope::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

std::int64_t origin_of(const SampleBlock& block, int i) {
  return block.index_type == DType::int64 ? static_cast<const std::int64_t*>(block.origin)[i]
                                          : static_cast<const std::int32_t*>(block.origin)[i];
}

template <class Value, class T>
HWY_INLINE Value read_texel(const SampleBlock& block, std::int64_t offset) {
  using Stored = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;
  const Stored stored = reinterpret_cast<const Stored*>(block.texture.data)[offset];
  const auto value = std::is_same_v<T, bool> ? Value(stored != 0) : static_cast<Value>(stored);
  if constexpr (std::is_same_v<Value, float>)
    return kernels::decoded<T>(block.texture.format, value);
  return value;
}

// Tap `k` of every axis, untouched.
template <class Value, class T, class Real>
HWY_INLINE void copy_texel(const SampleBlock& block, const Taps<Real>& taps, int k, int i) {
  std::int64_t offset = origin_of(block, i);
  for (int axis = 0; axis < block.sampler.dimensions; ++axis) {
    const int texel = taps.axes[axis].texel[k][i];
    offset = (texel | offset) < 0 ? -1 : offset + texel * block.texture.stride[axis];
  }
  for (int c = 0; c < block.channels; ++c) {
    static_cast<Value*>(block.out[c])[i] =
        offset < 0 ? static_cast<const Value*>(block.border[c])[i]
                   : read_texel<Value, T>(block, offset + c * block.texture.channel_stride);
  }
}

template <class Value, class T, class Real>
void nearest(const SampleBlock& block, const Taps<Real>& taps, int lanes) {
  for (int i = 0; i < lanes; ++i) {
    copy_texel<Value, T>(block, taps, 0, i);
    if (taps.fractions[i] == taps.fractions[i]) continue;
    for (int c = 0; c < block.channels; ++c) {
      static_cast<Value*>(block.out[c])[i] =
          kernels::is_real<Value> ? static_cast<Value>(taps.fractions[i]) : Value(0);
    }
  }
}

// The definition: the same sum, in the same order, as kernels/sampling.h.
template <class T, class Real>
HWY_NOINLINE void filter_carefully(const SampleBlock& block, const Taps<Real>& taps, int i) {
  if (taps.interpolates && taps.fractions[i] == 0)
    return copy_texel<Real, T>(block, taps, taps.count / 2 - 1, i);
  const int dimensions = block.sampler.dimensions;
  int k[3] = {};
  Real sums[3][4] = {};
  for (int top = 0; top < dimensions;) {
    std::int64_t offset = origin_of(block, i);
    for (int axis = 0; axis < dimensions; ++axis) {
      const int texel = taps.axes[axis].texel[k[axis]][i];
      offset = (texel | offset) < 0 ? -1 : offset + texel * block.texture.stride[axis];
    }
    Real carried[4] = {};
    for (int c = 0; c < block.channels; ++c) {
      carried[c] = offset < 0
                       ? static_cast<const Real*>(block.border[c])[i]
                       : read_texel<Real, T>(block, offset + c * block.texture.channel_stride);
    }
    // Like an odometer: an axis that is finished carries its sum into the next.
    for (top = 0; top < dimensions; ++top) {
      const Real weight = taps.axes[top].weight[k[top]][i];
      for (int c = 0; weight != 0 && c < 4; ++c)
        sums[top][c] = std::fma(weight, carried[c], sums[top][c]);
      if (++k[top] < taps.count) break;
      k[top] = 0;
      for (int c = 0; c < 4; ++c) carried[c] = std::exchange(sums[top][c], 0);
    }
    for (int c = 0; top == dimensions && c < block.channels; ++c)
      static_cast<Real*>(block.out[c])[i] = carried[c];
  }
}

#if HWY_TARGET <= HWY_AVX2
using Four = hn::FixedTag<float, 4>;
using Pixel = hn::Vec<Four>;

// Four elements, however many channels there are.
template <class T>
HWY_INLINE Pixel load_pixel(const T* from) {
  if constexpr (std::is_same_v<T, float>) {
    return LoadU(Four(), from);
  } else if constexpr (std::is_same_v<T, _Float16>) {
    return PromoteTo(Four(), LoadU(hn::Rebind<hwy::float16_t, Four>(),
                                   reinterpret_cast<const hwy::float16_t*>(from)));
  } else {
    constexpr double scale = 1.0 / ((1 << 8 * sizeof(T)) - 1);
    constexpr auto high = static_cast<float>(scale);  // as in kernels::unorm8
    const Pixel whole = ConvertTo(
        Four(), PromoteTo(hn::Rebind<std::int32_t, Four>(), LoadU(hn::Rebind<T, Four>(), from)));
    return MulAdd(whole, Set(Four(), high),
                  Mul(whole, Set(Four(), static_cast<float>(scale - high))));
  }
}

// For taps in a row, from the first of them.
template <int Axis, int Count, class T>
HWY_INLINE Pixel sum_inside(const T* from, const std::int64_t* stride, const Taps<float>& taps,
                            int i) {
  if constexpr (Axis < 0) {
    return load_pixel(from);
  } else {
    Pixel sum = Zero(Four());
    _Pragma("GCC unroll 6") for (int k = 0; k < Count; ++k) {
      const Pixel inner = sum_inside<Axis - 1, Count>(from + k * stride[Axis], stride, taps, i);
      sum = MulAdd(Set(Four(), taps.axes[Axis].weight[k][i]), inner, sum);
    }
    return sum;
  }
}

// For any taps. `from` is null once one has left the texture.
template <int Axis, int Count, class T>
HWY_INLINE Pixel sum_anywhere(const T* from, const SampleBlock& block, const Taps<float>& taps,
                              Pixel border, int i) {
  if constexpr (Axis < 0) {
    return from ? load_pixel(from) : border;
  } else {
    Pixel sum = Zero(Four());
    for (int k = 0; k < Count; ++k) {
      const int texel = taps.axes[Axis].texel[k][i];
      const T* next = from && texel >= 0 ? from + texel * block.texture.stride[Axis] : nullptr;
      sum = MulAdd(Set(Four(), taps.axes[Axis].weight[k][i]),
                   sum_anywhere<Axis - 1, Count>(next, block, taps, border, i), sum);
    }
    return sum;
  }
}

template <class T, int Dimensions, int Count>
HWY_NOINLINE Pixel filter_at_edge(const SampleBlock& block, const Taps<float>& taps, int i) {
  const auto border = [&](int c) {
    return c < block.channels ? static_cast<const float*>(block.border[c])[i] : 0;
  };
  return sum_anywhere<Dimensions - 1, Count>(
      reinterpret_cast<const T*>(block.texture.data) + origin_of(block, i), block, taps,
      Dup128VecFromValues(Four(), border(0), border(1), border(2), border(3)), i);
}

template <class T, int Dimensions, int Count>
HWY_NOINLINE void filter_pixels(const SampleBlock& block, Taps<float>& taps, float* pixels,
                                int lanes) {
  find_offsets<Dimensions>(block, taps, lanes);
  const std::int64_t stride[3] = {block.texture.stride[0], block.texture.stride[1],
                                  block.texture.stride[2]};
  const auto* data = reinterpret_cast<const T*>(block.texture.data);
  const auto address = [&](int lane, int row) {  // it may be outside the array
    const std::uintptr_t offset = static_cast<std::uintptr_t>(taps.first[lane]) + row * stride[1];
    return reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(data) +
                                         offset * sizeof(T));
  };
  for (int i = 0; i < lanes; ++i) {
    if (Dimensions == 2 && i % 2 == 0) {
      // The rows of a later pixel; and from memory, what most warps will read two rows from now.
      _Pragma("GCC unroll 6") for (int k = 0; k < Count; ++k)
          __builtin_prefetch(address(i + 16, k));
      __builtin_prefetch(address(i, Count + 1), 0, 2);
    }
    Pixel sum = Zero(Four());
    if (HWY_LIKELY(taps.hazards[i] == 0)) {
      sum = sum_inside<Dimensions - 1, Count>(data + taps.first[i], stride, taps, i);
    } else if (taps.hazards[i] == at_edge) {
      sum = filter_at_edge<T, Dimensions, Count>(block, taps, i);
    }
    Store(sum, Four(), pixels + 4 * i);
  }
}

// Returns whether it has a loop for this sampler.
template <class T>
bool filter_quickly(const SampleBlock& block, Taps<float>& taps, int lanes) {
  const int dimensions = block.sampler.dimensions;
  const auto loop = taps.count == 2   ? (dimensions == 1   ? filter_pixels<T, 1, 2>
                                         : dimensions == 2 ? filter_pixels<T, 2, 2>
                                                           : filter_pixels<T, 3, 2>)
                    : dimensions != 2 ? nullptr
                    : taps.count == 4 ? filter_pixels<T, 2, 4>
                                      : filter_pixels<T, 2, 6>;
  if (!loop) return false;
  find_hazards(block, taps, lanes);
  HWY_ALIGN float pixels[4 * block_lanes];
  loop(block, taps, pixels, lanes);

  // A NaN may have come from a tap of weight 0, which must not count.
  const hn::ScalableTag<float> d;
  const hn::RebindToSigned<decltype(d)> di;
  for (int i = 0; i < lanes; i += static_cast<int>(Lanes(d))) {
    hn::Vec<decltype(d)> channel[4];
    LoadInterleaved4(d, pixels + 4 * i, channel[0], channel[1], channel[2], channel[3]);
    auto doubtful = RebindMask(d, Ge(Load(di, taps.hazards + i), Set(di, at_end)));
    // At a texel's centre the sum is already exact, but for the sign of a zero.
    const auto centred = Eq(Load(d, taps.fractions + i), Zero(d));
    _Pragma("GCC unroll 4") for (int c = 0; c < 4; ++c) {
      if (c == block.channels) break;
      Store(channel[c], d, static_cast<float*>(block.out[c]) + i);
      if constexpr (std::is_unsigned_v<T>) continue;
      doubtful = Or(doubtful, Or(IsNaN(channel[c]), And(centred, Eq(channel[c], Zero(d)))));
    }
    if (HWY_LIKELY(AllFalse(d, doubtful))) continue;
    for (auto bits = BitsFromMask(d, doubtful); bits; bits &= bits - 1) {
      if (const int lane = i + std::countr_zero(bits); lane < lanes)
        filter_carefully<T>(block, taps, lane);
    }
  }
  return true;
}
#endif

template <class T, class Real>
void sample_typed(const SampleBlock& block, Taps<Real>& taps, int lanes) {
  using Held =
      std::conditional_t<sizeof(T) >= 4, T,
                         std::conditional_t<std::is_same_v<T, _Float16>, float, std::int32_t>>;
  [[maybe_unused]] const bool unorm = block.texture.format == kernels::Format::unorm;
  if (taps.count == 1) {
    if constexpr (std::is_unsigned_v<T> && sizeof(T) <= 2) {
      if (unorm) return nearest<float, T>(block, taps, lanes);
    }
    return nearest<Held, T>(block, taps, lanes);
  }
#if HWY_TARGET <= HWY_AVX2
  constexpr bool can_be_unorm = std::is_same_v<T, std::uint8_t> || std::is_same_v<T, std::uint16_t>;
  if constexpr (std::is_same_v<Held, float> || can_be_unorm) {
    if (unorm == can_be_unorm && block.texture.channel_stride != 1) {  // a plane at a time
      SampleBlock plane = block;
      plane.channels = plane.texture.channel_stride = 1;
      for (int c = 0; c < block.channels; ++c) {
        plane.texture.data = block.texture.data + c * block.texture.channel_stride * sizeof(T);
        plane.out[0] = block.out[c];
        plane.border[0] = block.border[c];
        sample_typed<T>(plane, taps, lanes);
      }
      return;
    }
    if (unorm == can_be_unorm && filter_quickly<T>(block, taps, lanes)) return;
  }
#endif
  for (int i = 0; i < lanes; ++i) filter_carefully<T>(block, taps, i);
}

template <class T>
void sample_stored(const SampleBlock& block, int lanes) {
  Taps<std::conditional_t<std::is_same_v<T, double>, double, float>> taps;
  find_taps(block, taps, lanes);
  sample_typed<T>(block, taps, lanes);
}

void sample_block(const SampleBlock& block, int lanes) {
  visit_type(block.stored, []<class T>(T) -> Sample { return sample_stored<T>; })(block, lanes);
}

Sample exact_sample() { return sample_block; }

bool target_has_avx2() { return HWY_TARGET <= HWY_AVX2; }

}  // namespace
}  // namespace texelscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texelscope::cpu {

HWY_EXPORT(exact_sample);
HWY_EXPORT(target_has_avx2);

Sample find_exact_sample() { return HWY_DYNAMIC_DISPATCH(exact_sample)(); }

bool uses_avx2() { return HWY_DYNAMIC_DISPATCH(target_has_avx2)(); }

}  // namespace texelscope::cpu
#endif
