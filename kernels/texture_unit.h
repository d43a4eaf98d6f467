// like="cuda": a model of NVIDIA's texture unit that gives its every bit. docs/texture-unit.md
// tells the same steps in words.
#pragma once

#include "kernels/source.h"

namespace texelscope::kernels {
namespace texture_unit {

/// How many fractional bits of a normalised coordinate survive. x and y share one precision, which
/// the depth can raise too.
TEXELSCOPE_INLINE int coordinate_bits(const int* size, int axis) {
  const int extent = axis == 2 ? 0 : size[0] > size[1] ? size[0] : size[1];
  return 21 + (extent > 8192 || size[2] > 2300) + (extent > 65536);
}

/// The position along `axis` in 512ths of a texel, rounded down; texel 0 starts at 0.
TEXELSCOPE_SHARED int64 position(const Sampler& sampler, float x, const int* size, int axis) {
  if (!(fabs(x) >= 0x1p-126f)) x = 0;  // NaN too
  if (!sampler.normalized) return static_cast<int64>(floor(limited(x, -0x1p29f, 0x1p29f) * 512));
  const Address address = sampler.address[axis];
  const bool periodic = address == Address::wrap || address == Address::mirror;
  x = !periodic ? limited(x, -2.0f, 2.0f) : fabs(x) < 0x1p24f ? x : 0;
  const int bits = coordinate_bits(size, axis);
  auto fixed = static_cast<int64>(floor(x * static_cast<float>(1 << bits)));
  if (periodic) fixed &= (2 << bits) - 1;
  return fixed * size[axis] >> (bits - 9);
}

/// A share of `whole`, both in 256ths.
TEXELSCOPE_INLINE int share(int whole, int fraction) { return (whole * fraction + 128) >> 8; }

/// Divides a slice's weight among its four taps: first by x, then each column by y.
TEXELSCOPE_INLINE Vec<int, 4> slice_weights(int whole, int a, int b) {
  const int right = share(whole, a);
  const int lower_right = share(right, b);
  const int upper_left = share(whole - right, 256 - b);
  return {upper_left, right - lower_right, whole - right - upper_left, lower_right};
}

TEXELSCOPE_INLINE double power_of_two(int exponent) {
  return bit_cast<double>(static_cast<uint64>(exponent + 1023) << 52);
}

/// Of the leading bit, but at least `lowest`.
TEXELSCOPE_INLINE int exponent_of(double value, int lowest) {
  const int exponent = static_cast<int>(bit_cast<uint64>(value) >> 52 & 0x7FF) - 1023;
  return exponent > lowest ? exponent : lowest;
}

/// The border colour as a texel of type T. For integers, 1 is the full scale.
template <class T>
TEXELSCOPE_SHARED float border_texel(float colour) {
  if constexpr (is_same<T, float>) {
    return colour;
  } else if constexpr (is_same<T, float16>) {
    if (!(fabs(colour) < infinity<float>())) return colour;
    const double step = power_of_two(exponent_of(colour, -14) - 10);
    return static_cast<float>(limited(trunc(colour / step) * step, -65504.0, 65504.0));
  } else {
    constexpr int64 one = 16 * (full_scale<T> + 1);  // four bits finer than a texel
    const auto fine = static_cast<int64>(limited(fabs(colour), 0.0f, 1.0f) * one);
    const int64 level = (fine * full_scale<T> + one / 2 - 1) / one;
    return static_cast<float>(colour > 0 ? level : lowest_stored<T> < 0 ? -level : 0);
  }
}

/// Up to eight taps of one channel, x first. A tap is `live` unless a fraction of 0 rules it out;
/// its weight may still round to 0.
struct Taps {
  Vec<float, 8> value;
  Vec<int, 8> weight;
  Vec<bool, 8> live;
  int slices;
};

/// Integers are filtered to 16 bits.
template <class T>
TEXELSCOPE_INLINE float blend_integers(const Taps& taps) {
  int sum = 0;
  TEXELSCOPE_UNROLL
  for (int k = 0; k < 8; ++k) sum += static_cast<int>(taps.value[k]) * taps.weight[k];
  if constexpr (lowest_stored<T> == 0) {
    return unorm16(static_cast<float>((sum * (65535 / full_scale<T>)+128) >> 8));
  } else {
    const int wide =
        sizeof(T) == 1 ? sum + (((sum >> 4) + (sum >> 12) + 4) >> 3) : (sum + 128) >> 8;
    return static_cast<float>(wide < -32767 ? -32767 : wide) / 32767;
  }
}

/// Floats are filtered in fixed point, with four bits more than their significand.
template <class T>
TEXELSCOPE_SHARED float blend_floats(Taps taps) {
  constexpr bool half = is_same<T, float16>;
  constexpr int fraction_bits = half ? 10 : 23;
  constexpr int lowest = half ? -14 : -126;
  float unbounded = 0;
  bool negative_zero = true;
  float largest[2] = {};
  TEXELSCOPE_UNROLL
  for (int k = 0; k < 8; ++k) {
    float& value = taps.value[k];
    if (fabs(value) < 0x1p-126f) value = copysign(0.0f, value);
    if (taps.live[k]) {
      if (!(fabs(value) < infinity<float>())) unbounded += value;
      negative_zero &= bit_cast<uint32>(value) == 0x80000000;
    }
    if (taps.weight[k] == 0) value = 0;
    if (fabs(value) > largest[k / 4]) largest[k / 4] = fabs(value);
  }
  if (unbounded != unbounded) return bit_cast<float>(half ? 0x7FFFE000 : 0x7FFFFFFF);
  if (unbounded != 0) return unbounded;
  if (negative_zero) return -0.0f;

  // The accumulator's exponent moves in steps of four.
  const int top = exponent_of(largest[0] > largest[1] ? largest[0] : largest[1], lowest);
  const int unit = ((top - 1) & ~3) + 1 - (fraction_bits + 4);
  double sum = 0;
  TEXELSCOPE_UNROLL
  for (int slice = 0; slice < 2; ++slice) {
    if (slice == taps.slices) break;
    const int last_bit = exponent_of(largest[slice], lowest) - (fraction_bits + 4);
    double part = 0;
    TEXELSCOPE_UNROLL
    for (int k = 4 * slice; k < 4 * slice + 4; ++k) {
      part += trunc(taps.value[k] * power_of_two(-last_bit)) * taps.weight[k];
    }
    sum += floor(part * power_of_two(last_bit - unit));
  }
  if (sum == 0) return 0;
  sum *= power_of_two(unit - 8);
  const int last_bit = exponent_of(sum, half ? lowest : -999) - fraction_bits;
  const double size = floor(fabs(sum) * power_of_two(-last_bit) + 0.5) * power_of_two(last_bit);
  return static_cast<float>(copysign(size < 0x1p-126 ? 0 : size, sum));
}

/// The hardware filters integers only as fractions of their full scale. This is what turns those
/// into the result's units.
template <class T>
TEXELSCOPE_INLINE float result_scale(Format format) {
  return format == Format::unorm ? 1 : full_scale<T>;
}

}  // namespace texture_unit

/// `at` is what tex1D, tex2D or tex3D would be given. Unnormalised, it never wraps or mirrors.
template <class T, class Offset, class Value, int C>
TEXELSCOPE_INLINE Vec<Value, C> sample_like_cuda(const Sampler& sampler,
                                                 const Source<T, Offset, Value, C>& source,
                                                 Vec<float, 3> at) {
  using namespace texture_unit;
  const bool linear = sampler.filter == Filter::linear;
  const int* size = source.texture.size;
  Row<int, 2> rows[3];
  TEXELSCOPE_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    if (axis >= sampler.dimensions) break;
    int64 fine = position(sampler, at[axis], size, axis);
    fine = linear ? ((fine + 1) >> 1) - 128 : fine >> 1;
    if (linear && sampler.address[axis] == Address::clamp) {
      fine = limited<int64>(fine, 0, (size[axis] - 1) * int64(256));
    }
    rows[axis].place(sampler.address[axis], static_cast<int>(fine >> 8), size[axis]);
    rows[axis].weight[1] = static_cast<int>(fine & 255);
  }

  // Point fetches also serve the types that cannot be filtered, which arrive as double.
  using Texel = decltype(Value() + 0.0f);
  Vec<Texel, C> outside = source.border;
  Vec<Value, C> result{};
  if constexpr (!is_same<T, double>) {
    TEXELSCOPE_UNROLL
    for (int c = 0; c < C; ++c)
      outside[c] = border_texel<T>(outside[c] / result_scale<T>(source.texture.format));
  }
  const float scale = stored_scale<T>(source.texture.format);
  if (!linear) {
    const Vec<int, 3> texel = {rows[0].texel[0], rows[1].texel[0], rows[2].texel[0]};
    result = source.read(texel, outside);
    source.note({rows[0].first, rows[1].first, rows[2].first}, texel, 1, result, scale);
    TEXELSCOPE_UNROLL
    for (int c = 0; c < C; ++c) result[c] = decoded<T>(source.texture.format, result[c]);
  } else if constexpr (!is_same<T, double>) {
    const Vec<int, 3> fraction = {rows[0].weight[1], rows[1].weight[1], rows[2].weight[1]};
    const Vec<int, 4> slices[2] = {slice_weights(256 - fraction[2], fraction[0], fraction[1]),
                                   slice_weights(fraction[2], fraction[0], fraction[1])};
    Taps taps{.slices = sampler.dimensions == 3 ? 2 : 1};
    Vec<Texel, C> values[8] = {};
    TEXELSCOPE_UNROLL
    for (int k = 0; k < 8; ++k) {
      if (k >= 1 << sampler.dimensions) break;
      const int i = k & 1, j = k >> 1 & 1, l = k >> 2;
      const Vec<int, 3> texel = {rows[0].texel[i], rows[1].texel[j], rows[2].texel[l]};
      values[k] = source.read(texel, outside);
      taps.weight[k] = slices[l][k & 3];
      taps.live[k] = fraction[0] >= i && fraction[1] >= j && fraction[2] >= l;
      source.note({rows[0].first + i, rows[1].first + j, rows[2].first + l}, texel,
                  taps.weight[k] / 256.0, values[k], scale);
    }
    TEXELSCOPE_UNROLL
    for (int c = 0; c < C; ++c) {
      if (c >= source.channels) break;
      TEXELSCOPE_UNROLL
      for (int k = 0; k < 8; ++k) taps.value[k] = values[k][c];
      if constexpr (full_scale<T> == 1) {
        result[c] = blend_floats<T>(taps);
      } else {
        result[c] = blend_integers<T>(taps) * result_scale<T>(source.texture.format);
      }
    }
  }
  return result;
}

/// For kernels whose texture the hardware cannot hold.
template <Sampler S, class T, class Offset, int D, class Value, int C>
TEXELSCOPE_INLINE Vec<Value, C> sample_model(const Texture<T, Offset>& texture, Vec<float, D> at,
                                             Vec<Value, C> border) {
  constexpr Sampler sampler = S;
  return sample_like_cuda(sampler, source_of<D>(texture, border), padded<float>(at));
}

}  // namespace texelscope::kernels
