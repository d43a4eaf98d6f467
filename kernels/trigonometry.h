// Sine and cosine in float32, within 2 ULP and the same on both back ends. Warps take both of one
// angle, and these share nearly all their work, which the libraries' do not.
#pragma once

#include "kernels/prelude.h"

namespace texelscope::kernels {

/// Up to here, three floats hold enough of pi / 2.
inline constexpr float largest_near_angle = 40000;

/// sin(x + Quarters * pi / 2), for |x| <= largest_near_angle.
template <int Quarters>
TEXELSCOPE_INLINE float near_sine(float x) {
  constexpr double quarter = 1.57079632679489661923;
  constexpr double quarter_rest = 6.123233995736766e-17;  // what a double leaves out
  constexpr auto high = static_cast<float>(quarter);
  constexpr auto middle = static_cast<float>(quarter - high);
  constexpr auto low = static_cast<float>(quarter - high - middle + quarter_rest);
  // Adding this rounds to an integer, which is then in the lowest bits.
  constexpr float shift = 0x1.8p23f;
  const float shifted = fma(x, static_cast<float>(1 / quarter), shift);
  const float turns = shifted - shift;
  const float r = fma(turns, -low, fma(turns, -middle, fma(turns, -high, x)));

  const float s = r * r;
  const float odd = fma(fma(fma(1.0f / 362880, s, -1.0f / 5040), s, 1.0f / 120), s, -1.0f / 6);
  const float even = fma(fma(fma(-1.0f / 3628800, s, 1.0f / 40320), s, -1.0f / 720), s, 1.0f / 24);
  const float sine = s == 0 ? x : fma(odd, s * r, r);  // the sign of a zero stays
  const float cosine = fma(fma(even, s, -0.5f), s, 1.0f);
  const uint32 quadrant = bit_cast<uint32>(shifted) + Quarters;
  return bit_cast<float>(bit_cast<uint32>(quadrant & 1 ? cosine : sine) ^ (quadrant & 2) << 30);
}

TEXELSCOPE_COLD float far_sine(float x, bool of_cosine) { return of_cosine ? cos(x) : sin(x); }

TEXELSCOPE_INLINE float sine(float x) {
  const float near = near_sine<0>(x);
  return fabs(x) > largest_near_angle ? far_sine(x, false) : near;
}

TEXELSCOPE_INLINE float cosine(float x) {
  const float near = near_sine<1>(x);
  return fabs(x) > largest_near_angle ? far_sine(x, true) : near;
}

}  // namespace texelscope::kernels
