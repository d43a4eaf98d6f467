// like="opencv", "torch", "scipy" and "cvcuda": each library's coordinates, weights, order of
// summing and rounding. Coordinates are indices. N is the filter's number of taps along an axis.
#pragma once

#include "kernels/filters.h"
#include "kernels/source.h"

namespace texelscope::kernels {
namespace presets {

/// An index for a whole number of any size; NaN gives a place outside the texture.
template <class Real>
TEXELSCOPE_INLINE int index_of(Real whole) {
  return static_cast<int>(limited<Real>(whole, -far_away, far_away));
}

/// To the nearest value of T, halves to even.
template <class T, class Real>
TEXELSCOPE_INLINE Real stored_as(Real value) {
  if constexpr (is_same<T, float16>) return static_cast<float>(float16(static_cast<float>(value)));
  if constexpr (full_scale<T> == 1) return value;
  return limited<Real>(rint(value) + 0, lowest_stored<T>, full_scale<T>);
}

/// The one tap of `nearest`.
template <class Real, class Weight, class T, class Offset, class Value, int C>
TEXELSCOPE_INLINE Vec<Real, C> only_tap(const Source<T, Offset, Value, C>& source,
                                        const Row<Weight, 1>* rows, Vec<Real, C> outside) {
  const Vec<int, 3> texel = {rows[0].texel[0], rows[1].texel[0], rows[2].texel[0]};
  const auto values = source.read(texel, outside);
  source.note({rows[0].first, rows[1].first, rows[2].first}, texel, 1, values,
              stored_scale<T>(source.texture.format));
  return values;
}

/// Sums the taps, x fastest, as `sum = add(sum, value, wx, wy, wz)`. Absent axes have weight 1.
template <class Real, int N, class T, class Offset, class Value, int C, class Add>
TEXELSCOPE_INLINE Vec<Real, C> sum_taps(const Sampler& sampler,
                                        const Source<T, Offset, Value, C>& source,
                                        const Row<Real, N>* rows, Vec<Real, C> outside, Add add) {
  if constexpr (N == 1) return only_tap(source, rows, outside);
  Vec<Real, C> sum{};
  for (int l = 0; l < (sampler.dimensions > 2 ? N : 1); ++l) {
    for (int j = 0; j < (sampler.dimensions > 1 ? N : 1); ++j) {
      const Real wz = sampler.dimensions > 2 ? rows[2].weight[l] : 1;
      const Real wy = sampler.dimensions > 1 ? rows[1].weight[j] : 1;
      for (int i = 0; i < N; ++i) {
        const Vec<int, 3> texel = {rows[0].texel[i], rows[1].texel[j], rows[2].texel[l]};
        const auto values = source.read(texel, outside);
        source.note({rows[0].first + i, rows[1].first + j, rows[2].first + l}, texel,
                    rows[0].weight[i] * wy * wz, values, stored_scale<T>(source.texture.format));
        TEXELSCOPE_UNROLL
        for (int c = 0; c < C; ++c) sum[c] = add(sum[c], values[c], rows[0].weight[i], wy, wz);
      }
    }
  }
  return sum;
}

/// x86's conversion to int, which gives the lowest int for NaN and on overflow either way.
TEXELSCOPE_INLINE int x86_round(float x) {
  return fabs(x) < 0x1p31f ? static_cast<int>(rint(x)) : -0x7FFFFFFF - 1;
}

/// OpenCV's weights for 8-bit images are 32768ths. The error of their sum goes to the largest
/// (or comes off the smallest) of the lower right four.
template <int N>
TEXELSCOPE_INLINE void round_opencv_weights(Vec<float, N * N>& weights) {
  float excess = -32768;
  for (int k = 0; k < N * N; ++k) excess += weights[k] = rint(weights[k] * 32768);
  if constexpr (N == 4) {
    int chosen = 10;
    for (int k = 11; k < 16; k += k == 11 ? 3 : 1) {
      if (excess < 0 ? weights[k] > weights[chosen] : weights[k] < weights[chosen]) chosen = k;
    }
    for (int k = 10; k < 16; ++k) weights[k] -= k == chosen ? excess : 0;
  }
  for (int k = 0; k < N * N; ++k) weights[k] /= 32768;
}

/// grid_sample's padding, which moves the coordinate and not the taps.
template <class Real>
TEXELSCOPE_INLINE Real torch_padded(Address address, Real x, int size) {
  if (address == Address::border) return x;
  if (address != Address::clamp) {
    const Real low = address == Address::mirror ? -0.5 : 0;
    const Real period = 2 * (size - 1 - 2 * low);
    const Real distance = fabs(x - low);
    const Real rest = fma(-trunc(distance / period), period, distance);
    x = (rest < period - rest ? rest : period - rest) + low;
  }
  return limited<Real>(x, 0, size - 1);
}

/// map_coordinates brings the coordinate home first, which turns ties round in reflected copies.
TEXELSCOPE_INLINE double scipy_folded(Address address, double x, int size) {
  if (address == Address::border || address == Address::clamp || (x >= 0 && x <= size - 1))
    return x;
  if (size == 1) return 0 * fabs(x);  // NaN unless finite
  if (address == Address::wrap) {
    return x < 0 ? x + size * (trunc((-1 - x) / size) + 1) : x - size * trunc(x / size);
  }
  const int edge = address == Address::mirror ? 1 : 0;
  const double period = 2.0 * (size - 1 + edge);
  if (x > 0 || x < -period || edge == 0) x -= period * trunc(x / period);
  if (x > 0) return x >= size ? period - x - edge : x;
  if (edge == 0) return x <= 1 - size ? x + period : -x;
  return x < -size ? x + period : -x - 1;
}

}  // namespace presets

/// remap: coordinates in 32nds of a texel, and 16-bit indices. A line is an image of one row.
template <int N, class T, class Offset, class Value, int C>
TEXELSCOPE_INLINE Vec<Value, C> sample_like_opencv(const Sampler& sampler,
                                                   const Source<T, Offset, Value, C>& source,
                                                   Vec<float, 3> at) {
  using namespace presets;
  const float scale = stored_scale<T>(source.texture.format);
  const bool has_border = sampler.address[0] == Address::border;
  Row<float, N> rows[3];
  bool inside = true;
  bool missed = false;
  TEXELSCOPE_UNROLL
  for (int axis = 0; axis < 2; ++axis) {
    const int size = source.texture.size[axis];
    const int fixed = x86_round(N == 1 ? at[axis] : at[axis] * 32);
    const int first = limited(N == 1 ? fixed : fixed >> 5, -32768, 32767) - (N - 1) / 2;
    rows[axis].place(sampler.address[0], first, size);
    if constexpr (N > 1) {
      constexpr Filter filter = N == 2 ? Filter::linear : Filter::cubic;
      rows[axis].weight = filter_weights<filter>(static_cast<float>(fixed & 31) / 32, -0.75f);
    }
    inside &= first >= 0 && first + N <= size;
    missed |= has_border && (first >= size || first + N <= 0);
  }
  Vec<Value, C> outside{};
  TEXELSCOPE_UNROLL
  for (int c = 0; c < C; ++c) outside[c] = has_border ? stored_as<T>(source.border[c] * scale) : 0;

  Vec<Value, C> sum{};
  if constexpr (N == 1) {
    sum = only_tap(source, rows, outside);
  } else {
    Vec<float, N * N> weights;
    for (int k = 0; k < N * N; ++k) weights[k] = rows[1].weight[k / N] * rows[0].weight[k % N];
    if constexpr (is_same<T, uint8>) round_opencv_weights<N>(weights);  // then every sum is exact
    // Inside the image, cubic sums row by row; at its edges, as differences from the border.
    const bool by_rows = N == 4 && inside;
    const bool from_border = N == 4 && !inside && !is_same<T, uint8>;
    if (from_border) sum = outside;
    for (int j = 0; j < N; ++j) {
      Vec<Value, C> part = by_rows ? Vec<Value, C>{} : sum;
      for (int i = 0; i < N; ++i) {
        const Vec<int, 3> texel = {rows[0].texel[i], rows[1].texel[j], 0};
        const auto values = source.read(texel, outside);
        const float weight = weights[j * N + i];
        if (sampler.dimensions > 1 || rows[1].first + j == 0) {
          source.note({rows[0].first + i, rows[1].first + j, 0}, texel, weight, values, scale);
        }
        if (from_border && (texel[0] | texel[1]) < 0) continue;
        TEXELSCOPE_UNROLL
        for (int c = 0; c < C; ++c)
          part[c] += (values[c] - (from_border ? outside[c] : 0)) * weight;
      }
      TEXELSCOPE_UNROLL
      for (int c = 0; c < C; ++c) sum[c] = by_rows ? sum[c] + part[c] : part[c];
    }
    TEXELSCOPE_UNROLL
    for (int c = 0; c < C; ++c) {
      sum[c] =
          missed ? outside[c] : stored_as<T>(is_same<T, uint8> ? floor(sum[c] + 0.5f) : sum[c]);
    }
  }
  TEXELSCOPE_UNROLL
  for (int c = 0; c < C; ++c) sum[c] = decoded<T>(source.texture.format, sum[c]);
  return sum;
}

/// grid_sample on the CPU, in the type of the result. Its zeros are the caller's border.
template <int N, class T, class Offset, class Value, int C>
TEXELSCOPE_INLINE Vec<Value, C> sample_like_torch(const Sampler& sampler,
                                                  const Source<T, Offset, Value, C>& source,
                                                  Vec<Value, 3> at) {
  using namespace presets;
  Row<Value, N> rows[3];
  TEXELSCOPE_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    if (axis >= sampler.dimensions) break;
    const Address address = sampler.address[axis];
    const int size = source.texture.size[axis];
    auto& row = rows[axis];
    const Value x = N == 4 ? at[axis] : torch_padded(address, at[axis], size);
    const Value whole = N == 1 ? rint(x) : floor(x);
    row.place(Address::border, index_of(whole) - (N - 1) / 2, size);
    if constexpr (N == 2) row.weight = filter_weights<Filter::linear>(x - whole, Value(0));
    if constexpr (N == 4) {  // here each tap is padded by itself
      row.weight = filter_weights<Filter::cubic>(x - whole, Value(-0.75));
      TEXELSCOPE_UNROLL
      for (int k = 0; k < N; ++k) {
        const int index = index_of(torch_padded<Value>(address, whole + (k - 1), size));
        row.texel[k] = texel_at(Address::border, index, size);
      }
    }
  }
  const auto add = [](Value sum, Value value, Value wx, Value wy, Value wz) {
    return fma(value, wx * wy * wz, sum);
  };
  auto sum = sum_taps(sampler, source, rows, Vec<Value, C>{}, add);
  // A loaded image reaches PyTorch as floats, so nothing rounds to 8 or 16 bits.
  TEXELSCOPE_UNROLL
  for (int c = 0; c < C; ++c)
    sum[c] = full_scale<T> > 1 ? sum[c] / stored_scale<T>(source.texture.format) : sum[c];
  return sum;
}

/// map_coordinates, all in double. With four taps, the texture holds a spline's coefficients.
template <int N, class T, class Offset, class Value, int C>
TEXELSCOPE_INLINE Vec<Value, C> sample_like_scipy(const Sampler& sampler,
                                                  const Source<T, Offset, Value, C>& source,
                                                  Vec<double, 3> at) {
  using namespace presets;
  Row<double, N> rows[3];
  TEXELSCOPE_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    if (axis >= sampler.dimensions) break;
    const int size = source.texture.size[axis];
    const double x = scipy_folded(sampler.address[axis], at[axis], size);
    const double whole = floor(N == 1 ? x + 0.5 : x);
    rows[axis].place(sampler.address[axis], index_of(whole) - (N - 1) / 2, size);
    const double t = x - whole;
    const double s = 1 - t;
    auto& weight = rows[axis].weight;
    if constexpr (N == 2) weight = {s, 1 - s};
    if constexpr (N == 4) {
      weight = {s * s * s / 6, (t * t * (t - 2) * 3 + 4) / 6, (s * s * (s - 2) * 3 + 4) / 6};
      weight[3] = 1 - weight[0] - weight[1] - weight[2];
    }
  }
  Vec<double, C> outside;
  TEXELSCOPE_UNROLL
  for (int c = 0; c < C; ++c)
    outside[c] = source.border[c] * stored_scale<T>(source.texture.format);
  const auto add = [](double sum, double value, double wx, double wy, double wz) {
    return sum + value * wz * wy * wx;
  };
  const auto sum = sum_taps(sampler, source, rows, outside, add);
  Vec<Value, C> result;
  TEXELSCOPE_UNROLL
  for (int c = 0; c < C; ++c) {
    const double whole = trunc(sum[c] + copysign(0.5, sum[c]));
    result[c] = decoded<T>(source.texture.format, full_scale<T> > 1 ? stored_as<T>(whole) : sum[c]);
  }
  return result;
}

/// Remap, in float, with the multiply-adds that its compiler fuses.
template <int N, class T, class Offset, class Value, int C>
TEXELSCOPE_INLINE Vec<Value, C> sample_like_cvcuda(const Sampler& sampler,
                                                   const Source<T, Offset, Value, C>& source,
                                                   Vec<float, 3> at) {
  using namespace presets;
  Row<float, N> rows[3];
  TEXELSCOPE_UNROLL
  for (int axis = 0; axis < 2; ++axis) {
    if (axis >= sampler.dimensions) break;
    const float x = at[axis];
    const float whole = x == x ? floor(N == 1 ? x + 0.5f : x) : 0;
    rows[axis].place(sampler.address[axis], index_of(whole) - (N - 1) / 2,
                     source.texture.size[axis]);
    const float t = x - whole;
    auto& weight = rows[axis].weight;
    if constexpr (N == 2) weight = {whole + 1 - x, t};
    if constexpr (N == 4) {
      weight = {fma(fma(-0.5f, t, 1.0f), t, -0.5f) * t, fma(fma(1.5f, t, -2.5f) * t, t, 1.0f),
                fma(fma(-1.5f, t, 2.0f), t, 0.5f) * t};
      weight[3] = 1 - weight[0] - weight[1] - weight[2];
    }
  }
  Vec<float, C> outside;
  TEXELSCOPE_UNROLL
  for (int c = 0; c < C; ++c) {
    // The border is truncated. The nudge keeps a fraction such as 100 / 255 on its own level.
    const bool unorm = source.texture.format == Format::unorm;
    const float border = unorm ? source.border[c] * 255 + 1e-4f : source.border[c];
    outside[c] = stored_as<T>(full_scale<T> > 1 ? trunc(border) : border);
  }
  const auto add = [](float sum, float value, float wx, float wy, float /*wz*/) {
    return N == 2 ? fma(value * wx, wy, sum) : fma(value, wx * wy, sum);
  };
  const auto sum = sum_taps(sampler, source, rows, outside, add);
  Vec<Value, C> result;
  TEXELSCOPE_UNROLL
  for (int c = 0; c < C; ++c) result[c] = decoded<T>(source.texture.format, stored_as<T>(sum[c]));
  return result;
}

template <Like L, int N, class T, class Offset, class Value, int C, class Coord>
TEXELSCOPE_INLINE Vec<Value, C> sample_like(const Sampler& sampler,
                                            const Source<T, Offset, Value, C>& source,
                                            Vec<Coord, 3> at) {
  if constexpr (L == Like::opencv) {
    return sample_like_opencv<N>(sampler, source, at);
  } else if constexpr (L == Like::torch) {
    return sample_like_torch<N>(sampler, source, at);
  } else if constexpr (L == Like::scipy) {
    return sample_like_scipy<N>(sampler, source, at);
  } else {
    static_assert(L == Like::cvcuda, "this preset has no function here");
    return sample_like_cvcuda<N>(sampler, source, at);
  }
}

template <Sampler S, class T, class Offset, class Coord, int D, class Value, int C>
TEXELSCOPE_INLINE Vec<Value, C> sample_preset(const Texture<T, Offset>& texture, Vec<Coord, D> at,
                                              Vec<Value, C> border) {
  constexpr Sampler sampler = S;
  return sample_like<S.like, tap_count<S.filter>>(sampler, source_of<D>(texture, border),
                                                  padded<Coord>(at));
}

}  // namespace texelscope::kernels
