// antialias=True: the mean of a grid of probes over a pixel's footprint, in one level of a pyramid.
//
// The footprint is taken as the rectangle that has the second moments of the pixel's image. The
// level is the coarsest whose own blur fits across it, and the probes spread just far enough to
// make up the rest. So the blur does not jump between levels, and one level is enough.
#pragma once

#include "kernels/filters.h"
#include "kernels/source.h"

namespace texelscope::kernels {
namespace pyramid {

// Levels lie one after another, each dense with x fastest. Every level covers the whole texture.

TEXELSCOPE_INLINE int halved(int size) { return (size + 1) / 2; }

/// Beyond a clamped edge lies the edge texel, not the mean of its neighbourhood. Coarse levels
/// keep that in an extra texel at such ends.
TEXELSCOPE_INLINE int leading_apron(Address address) { return address == Address::clamp; }
TEXELSCOPE_INLINE int trailing_apron(Address address) {
  return address == Address::clamp || address == Address::mirror_once;
}

}  // namespace pyramid

namespace antialias {

inline constexpr int max_probes = 64;

/// A footprint's long and short axes: unit directions in the texture, and squared lengths.
struct Footprint {
  Vec<float, 3> direction[2];
  float square[2];
};

/// From how far the coordinates move for one pixel to the right, and for one down.
TEXELSCOPE_INLINE Footprint footprint_of(Vec<float, 3> right, Vec<float, 3> down) {
  float rr = 0, rd = 0, dd = 0;
  TEXELSCOPE_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    right[axis] = fabs(right[axis]) > 0 ? limited(right[axis], -1e8f, 1e8f) : 0;  // NaN gives 0
    down[axis] = fabs(down[axis]) > 0 ? limited(down[axis], -1e8f, 1e8f) : 0;
    rr += right[axis] * right[axis];
    rd += right[axis] * down[axis];
    dd += down[axis] * down[axis];
  }
  // The direction on the screen that is stretched most is an eigenvector of [rr rd; rd dd].
  const float half_gap = (rr - dd) / 2;
  const float reach = fabs(half_gap) + sqrt(half_gap * half_gap + rd * rd);
  const float slope = reach > 1e-3f * (rr + dd) ? rd / reach : 0;  // round footprints stay upright
  const float norm = 1 / sqrt(1 + slope * slope);
  const float cosine = (rr >= dd ? 1 : slope) * norm;
  const float sine = (rr >= dd ? slope : 1) * norm;
  Footprint footprint{};
  TEXELSCOPE_UNROLL
  for (int k = 0; k < 2; ++k) {
    auto& direction = footprint.direction[k];
    TEXELSCOPE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      direction[axis] =
          right[axis] * (k == 0 ? cosine : -sine) + down[axis] * (k == 0 ? sine : cosine);
      footprint.square[k] += direction[axis] * direction[axis];
    }
    const float inverse = footprint.square[k] > 0 ? 1 / sqrt(footprint.square[k]) : 0;
    TEXELSCOPE_UNROLL
    for (int axis = 0; axis < 3; ++axis) direction[axis] *= inverse;
  }
  return footprint;
}

/// What a level with texels of size `texel` leaves of a footprint's squared length. Stretching by
/// under half a percent is rounding, not shrinking.
TEXELSCOPE_INLINE float remaining(float square, float texel) {
  return square > 1.01f ? square - (3 * texel * texel - 2) : 0;
}

/// How many probes cover it with no more than a texel between them.
TEXELSCOPE_INLINE int probe_count(float remaining, float texel) {
  if (remaining <= 0) return 1;
  return static_cast<int>(
      limited(ceil(sqrt(remaining / (texel * texel) + 1)), 2.0f, max_probes + 1.0f));
}

/// One level, and how coordinates map into it.
struct Level {
  int number = 0;
  int size[3];  // without aprons
};

/// A filter known when compiling. `Order` is at least the highest derivative, or -1 for none.
template <Filter F, int Order>
struct FixedFilter {
  static constexpr int capacity = tap_count<F>;
  static constexpr int count = capacity;
  using Coarse = FixedFilter<Filter::linear, Order>;
  TEXELSCOPE_INLINE Coarse coarse() const { return {}; }

  /// `rate` is how fast the fraction moves with the sample's coordinate.
  template <class Real>
  TEXELSCOPE_INLINE void weigh(const Sampler& sampler, int axis, Real fraction, Real rate,
                               Real cubic_a, Real* weight) const {
    Vec<Real, count> weights;
    if constexpr (Order < 0) {
      weights = filter_weights<F>(fraction, cubic_a);
    } else {
      const int order = sampler.derivative[axis];
      const bool by_a = sampler.by_cubic_a[axis];
      weights = differentiated_weights<F, Order>(fraction, cubic_a, order, by_a);
      Real factor = by_a && F != Filter::cubic ? 0 : 1;
      for (int k = 0; k < order; ++k) factor *= rate;
      for (int k = 0; k < count; ++k) weights[k] *= factor;
    }
    TEXELSCOPE_UNROLL
    for (int k = 0; k < count; ++k) weight[k] = weights[k];
  }
};

/// One sample of a level, summed as like="exact" sums. `share` is only for reporting taps.
template <class Weights, class Real, class Offset, int C, class Coord>
TEXELSCOPE_INLINE Vec<Real, C> probe(const Sampler& sampler, Weights filter,
                                     const Source<Real, Offset, Real, C>& source,
                                     const Level& level, const int* base_size, Vec<Coord, 3> at,
                                     Real cubic_a, Real share) {
  const int count = filter.count;
  Row<Real, Weights::capacity> rows[3];
  TEXELSCOPE_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    auto& row = rows[axis];
    row.weight[0] = 1;
    if (axis >= sampler.dimensions) continue;
    Address address = sampler.address[axis];
    Coord x = at[axis];
    Coord rate = 1;
    if (level.number > 0) {
      rate = static_cast<Coord>(level.size[axis]) / base_size[axis];
      if (address == Address::reflect101) {  // its mirrors stand on centres of the finest texels
        const Coord period = period_of<Address::reflect101>(base_size[axis]);
        x -= period * rint(x / period);
        address = Address::mirror;
        if (x < 0) rate = -rate;
      }
      x = x * rate + (fabs(rate) / 2 - Coord(0.5) + pyramid::leading_apron(address));
    }
    const int size = source.texture.size[axis];
    const auto position = fabs(x) < 0x1p29f ? locate<Address::clamp, Real>(x, size)
                                            : locate_in<Real>(address, x, size);
    const int nearest = position.index + (position.fraction >= Real(0.5));
    row.place(address, count == 1 ? nearest : position.index + 1 - count / 2, size);
    filter.weigh(sampler, axis, position.fraction, static_cast<Real>(rate), cubic_a, row.weight.at);
  }
  const auto add = [](Vec<Real, C>& sum, Real weight, const Vec<Real, C>& values) {
    TEXELSCOPE_UNROLL
    for (int c = 0; c < C; ++c) sum[c] = fma(weight, values[c], sum[c]);
  };
  Vec<Real, C> volume{};
  for (int l = 0; l < (sampler.dimensions > 2 ? count : 1); ++l) {
    if (rows[2].weight[l] == 0) continue;
    Vec<Real, C> plane{};
    for (int j = 0; j < (sampler.dimensions > 1 ? count : 1); ++j) {
      if (rows[1].weight[j] == 0) continue;
      Vec<Real, C> line{};
      for (int i = 0; i < count; ++i) {
        if (rows[0].weight[i] == 0) continue;
        const Vec<int, 3> texel = {rows[0].texel[i], rows[1].texel[j], rows[2].texel[l]};
        const auto values = source.read(texel, source.border);
        add(line, rows[0].weight[i], values);
        source.note({rows[0].first + i, rows[1].first + j, rows[2].first + l}, texel,
                    share * rows[0].weight[i] * rows[1].weight[j] * rows[2].weight[l], values, 1,
                    level.number);
      }
      add(plane, rows[1].weight[j], line);
    }
    add(volume, rows[2].weight[l], plane);
  }
  return volume;
}

}  // namespace antialias

/// `source` is a pyramid, whose stride[0] is from texel to texel.
/// `filter` is for the finest level; the others are filtered linearly.
template <class Weights, class Real, class Offset, int C, class Coord>
TEXELSCOPE_INLINE Vec<Real, C> sample_footprint(const Sampler& sampler, Weights filter,
                                                Source<Real, Offset, Real, C> source,
                                                Vec<Coord, 3> at, Vec<float, 3> right,
                                                Vec<float, 3> down, Real cubic_a) {
  using namespace antialias;
  const Footprint footprint = footprint_of(right, down);
  auto& texture = source.texture;
  const int base_size[3] = {texture.size[0], texture.size[1], texture.size[2]};
  Level level{0, {base_size[0], base_size[1], base_size[2]}};
  const float across = footprint.square[sampler.dimensions > 1 ? 1 : 0];
  float rest[2];
  int count[2];
  for (float texel = 1;; texel *= 2) {
    TEXELSCOPE_UNROLL
    for (int k = 0; k < 2; ++k) {
      rest[k] = remaining(footprint.square[k], texel);
      count[k] = probe_count(rest[k], texel);
    }
    if (level.number + 1 == texture.levels) break;
    if (remaining(across, 2 * texel) <= 0 && count[0] * count[1] <= max_probes) break;
    texture.data += texture.stride[0] * texture.size[0] * texture.size[1] * texture.size[2];
    ++level.number;
    TEXELSCOPE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis >= sampler.dimensions) break;
      const Address address = sampler.address[axis];
      level.size[axis] = pyramid::halved(level.size[axis]);
      texture.size[axis] =
          level.size[axis] + pyramid::leading_apron(address) + pyramid::trailing_apron(address);
    }
  }
  texture.stride[1] = texture.stride[0] * texture.size[0];
  texture.stride[2] = texture.stride[1] * texture.size[1];
  if (count[0] * count[1] > max_probes) count[0] = count[1] = 8;  // larger than the whole texture

  float spacing[2];
  TEXELSCOPE_UNROLL
  for (int k = 0; k < 2; ++k) {
    spacing[k] = count[k] > 1 && rest[k] > 0 ? sqrt(rest[k] / (count[k] * count[k] - 1)) : 0;
  }
  const auto probes = static_cast<Real>(count[0] * count[1]);
  Vec<Real, C> sum{};
  for (int j = 0; j < count[1]; ++j) {
    const float aside = (j - 0.5f * (count[1] - 1)) * spacing[1];
    for (int i = 0; i < count[0]; ++i) {
      const float along = (i - 0.5f * (count[0] - 1)) * spacing[0];
      Vec<Coord, 3> place;
      TEXELSCOPE_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        place[axis] = at[axis] +
                      (along * footprint.direction[0][axis] + aside * footprint.direction[1][axis]);
      }
      const Real share = 1 / probes;
      Vec<Real, C> values;
      if constexpr (is_same<Weights, typename Weights::Coarse>) {
        values = probe(sampler, level.number > 0 ? filter.coarse() : filter, source, level,
                       base_size, place, cubic_a, share);
      } else {
        values =
            level.number > 0
                ? probe(sampler, filter.coarse(), source, level, base_size, place, cubic_a, share)
                : probe(sampler, filter, source, level, base_size, place, cubic_a, share);
      }
      TEXELSCOPE_UNROLL
      for (int c = 0; c < C; ++c) sum[c] += values[c];
    }
  }
  TEXELSCOPE_UNROLL
  for (int c = 0; c < C; ++c) sum[c] /= probes;
  return sum;
}

/// `ddx` and `ddy` are the coordinates' steps to the next pixel across, and to the next one down.
template <Sampler S, class Real, class Offset, class Coord, int D, int C>
TEXELSCOPE_INLINE Vec<Real, C> sample_antialiased(const Texture<Real, Offset>& texture,
                                                  Vec<Coord, D> at, Vec<Real, C> border,
                                                  Real cubic_a, Vec<Coord, D> ddx,
                                                  Vec<Coord, D> ddy) {
  constexpr Sampler sampler = S;
  constexpr int order = is_derivative(S) ? max_footprint_derivative : -1;
  return sample_footprint(sampler, antialias::FixedFilter<S.filter, order>{},
                          source_of<D>(texture, border), padded<Coord>(at), padded<float>(ddx),
                          padded<float>(ddy), cubic_a);
}

}  // namespace texelscope::kernels
