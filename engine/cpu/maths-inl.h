// vector_sin, vector_exp and the rest, for the table's MATH rows: SLEEF's, within 1 ULP.
// It is included once for each instruction set.
#if defined(TEXELSCOPE_MATHS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXELSCOPE_MATHS_INL_H
#undef TEXELSCOPE_MATHS_INL_H
#else
#define TEXELSCOPE_MATHS_INL_H
#endif

#include <hwy/highway.h>

#include "engine/graph/operations.h"

#undef TEXELSCOPE_VECTOR_MATHS
#undef TEXELSCOPE_SLEEF_FLOAT
#undef TEXELSCOPE_SLEEF_DOUBLE
#if HWY_TARGET == HWY_AVX3
#define TEXELSCOPE_VECTOR_MATHS 1
#define TEXELSCOPE_SLEEF_FLOAT(function) Sleef_##function##f16_u10avx512f
#define TEXELSCOPE_SLEEF_DOUBLE(function) Sleef_##function##d8_u10avx512f
#elif HWY_TARGET == HWY_AVX2
#define TEXELSCOPE_VECTOR_MATHS 1
#define TEXELSCOPE_SLEEF_FLOAT(function) Sleef_##function##f8_u10avx2
#define TEXELSCOPE_SLEEF_DOUBLE(function) Sleef_##function##d4_u10avx2
#else
#define TEXELSCOPE_VECTOR_MATHS 0
#endif

#if TEXELSCOPE_VECTOR_MATHS
HWY_BEFORE_NAMESPACE();
namespace texelscope::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::Vec<hn::ScalableTag<float>>;
using Doubles = hn::Vec<hn::ScalableTag<double>>;

/// SLEEF gives infinity or NaN for the largest arguments of these, where there is a finite answer.
constexpr bool overflows_early(graph::Op op) {
  using enum graph::Op;
  return op == sinh || op == cosh || op == arcsinh || op == arccosh || op == log1p;
}

// sleef.h declares these only when a whole file is compiled for their instruction set.
#define TEXELSCOPE_SLEEF_1(V, function, symbol)         \
  extern "C" decltype(V::raw) symbol(decltype(V::raw)); \
  HWY_INLINE V vector_##function(V a) { return V{symbol(a.raw)}; }
#define TEXELSCOPE_SLEEF_2(V, function, symbol)                           \
  extern "C" decltype(V::raw) symbol(decltype(V::raw), decltype(V::raw)); \
  HWY_INLINE V vector_##function(V a, V b) { return V{symbol(a.raw, b.raw)}; }
#define TEXELSCOPE_SLEEF(name, function, arity, ...)                           \
  TEXELSCOPE_SLEEF_##arity(Floats, function, TEXELSCOPE_SLEEF_FLOAT(function)) \
      TEXELSCOPE_SLEEF_##arity(Doubles, function, TEXELSCOPE_SLEEF_DOUBLE(function))
#define TEXELSCOPE_NOTHING(...)
TEXELSCOPE_OPERATIONS(TEXELSCOPE_NOTHING, TEXELSCOPE_SLEEF)

}  // namespace texelscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
