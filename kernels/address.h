// From a coordinate to the texels around it, under each address mode.
#pragma once

#include "kernels/sampler.h"

namespace texelscope::kernels {

template <Address A>
inline constexpr bool is_periodic =
    A == Address::wrap || A == Address::mirror || A == Address::reflect101;

/// Coordinates beyond this are outside every texture, and short of overflowing an int.
inline constexpr int far_away = 1 << 30;

template <Address A>
TEXELSCOPE_INLINE int period_of(int size) {
  if (A == Address::wrap) return size;
  if (A == Address::mirror) return 2 * size;
  return size > 1 ? 2 * size - 2 : 1;
}

/// A small integer that is congruent to the finite integer `x`. Each step is exact, and removes
/// some 50 bits.
TEXELSCOPE_COLD int congruent(double x, int period) {
  while (fabs(x) >= far_away) x = fma(-trunc(x / period), static_cast<double>(period), x);
  return static_cast<int>(x);
}

/// The texel at or before a coordinate, and how far past it that is: NaN where there is no answer.
template <class Real>
struct Position {
  int index;
  Real fraction;
};

template <Address A, class Real, class Coord>
TEXELSCOPE_INLINE Position<Real> locate(Coord x, int size) {
  const Coord whole = floor(x);
  const auto fraction = static_cast<Real>(x - whole);
  if (fabs(whole) < static_cast<Coord>(far_away)) return {static_cast<int>(whole), fraction};
  if constexpr (is_periodic<A>) {
    // The fraction of an infinity is NaN too.
    return {fraction == fraction ? congruent(whole, period_of<A>(size)) : 0, fraction};
  } else {
    return {x < 0 ? -far_away : far_away, x == x ? Real(0) : fraction};
  }
}

/// The texel for index `i`, or -1 for the border. In a periodic mode, `i` is within one period.
template <Address A>
TEXELSCOPE_INLINE int fold(int i, int size) {
  if (A == Address::wrap) return i;
  if (A == Address::mirror) return i < size ? i : 2 * size - 1 - i;
  if (A == Address::reflect101) return i < size ? i : 2 * size - 2 - i;
  if (A == Address::border) return static_cast<uint32>(i) < static_cast<uint32>(size) ? i : -1;
  if (i < 0) i = A == Address::mirror_once ? -1 - i : 0;
  return i < size ? i : size - 1;
}

/// The texels for N indices in a row, from `first`.
template <Address A, int N>
TEXELSCOPE_INLINE Vec<int, N> texels_from(int first, int size) {
  Vec<int, N> texels;
  if constexpr (is_periodic<A>) {
    const int period = period_of<A>(size);
    if (static_cast<uint32>(first) >= static_cast<uint32>(period)) {
      first %= period;
      if (first < 0) first += period;
    }
    TEXELSCOPE_UNROLL
    for (int k = 0; k < N; ++k) {
      texels[k] = fold<A>(first, size);
      first = first + 1 == period ? 0 : first + 1;
    }
  } else {
    TEXELSCOPE_UNROLL
    for (int k = 0; k < N; ++k) texels[k] = fold<A>(first + k, size);
  }
  return texels;
}

/// The index of a filter's first tap.
template <Filter F, class Real>
TEXELSCOPE_INLINE int first_tap(Position<Real> position) {
  if (F == Filter::nearest) return position.index + (position.fraction >= Real(0.5));
  return position.index + 1 - tap_count<F> / 2;
}

}  // namespace texelscope::kernels
