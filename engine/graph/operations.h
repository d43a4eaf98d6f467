// The table of elementwise operations. Adding one takes a row here, and a test.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "engine/core/dtype.h"

// A row is: NumPy's name; the function in kernels/ that both back ends call; the number of
// operands; the typing rule; the types that the function takes; C's operator, where that means the
// same; the cost, in additions; and the derivative through each operand, in terms of the operands
// `a` and `b`, the result `r` and that operand's derivative `d`. There, `flat_at(z, t)` is `t`, but
// 0 where `t` is not finite and `z` is 0; every rule is also flat at `d`. MATH rows are C library
// functions, which the CPU takes from SLEEF.
// clang-format off
#define TEXELSCOPE_OPERATIONS(OP, MATH) \
  OP(add,            add,                 2, same,     numbers,  "+",  1, d, d) \
  OP(subtract,       subtract,            2, same,     numbers,  "-",  1, d, -d) \
  OP(multiply,       multiply,            2, same,     numbers,  "*",  1, scaled(d, b), scaled(d, a)) \
  OP(divide,         divide,              2, ratio,    reals,    "/",  4, d / b, flat_at(r / b, -(d * r) / b)) \
  OP(floor_divide,   floor_divide,        2, same,     numbers,  "",  20, flat, flat) \
  OP(remainder,      modulo,              2, same,     numbers,  "",  20, d, -d * f(floor_divide, a, b)) \
  OP(fmod,           truncated_remainder, 2, same,     numbers,  "",  20, d, -d * f(rint, (a - r) / b)) \
  OP(negative,       negative,            1, same,     numbers,  "-",  1, -d, flat) \
  OP(absolute,       absolute,            1, same,     numbers,  "",   1, d * f(sign, a), flat) \
  OP(sign,           sign,                1, same,     numbers,  "",   2, flat, flat) \
  OP(minimum,        minimum,             2, exact,    numbers,  "",   1, only(f(less_equal, a, b), d), only(f(less, b, a), d)) \
  OP(maximum,        maximum,             2, exact,    numbers,  "",   1, only(f(less_equal, b, a), d), only(f(less, a, b), d)) \
  OP(fmin,           nan_minimum,         2, exact,    numbers,  "",   1, only(f(equal, a, r), d), only(f(not_equal, a, r), d)) \
  OP(fmax,           nan_maximum,         2, exact,    numbers,  "",   1, only(f(equal, a, r), d), only(f(not_equal, a, r), d)) \
  OP(less,           less,                2, compare,  numbers,  "<",  1, flat, flat) \
  OP(less_equal,     less_equal,          2, compare,  numbers,  "<=", 1, flat, flat) \
  OP(equal,          equal,               2, compare,  numbers,  "==", 1, flat, flat) \
  OP(not_equal,      not_equal,           2, compare,  numbers,  "!=", 1, flat, flat) \
  OP(bitwise_and,    bitwise_and,         2, exact,    bits,     "&",  1, flat, flat) \
  OP(bitwise_or,     bitwise_or,          2, exact,    bits,     "|",  1, flat, flat) \
  OP(bitwise_xor,    bitwise_xor,         2, exact,    bits,     "^",  1, flat, flat) \
  OP(invert,         invert,              1, same,     bits,     "",   1, flat, flat) \
  OP(left_shift,     left_shift,          2, same,     integers, "",   1, flat, flat) \
  OP(right_shift,    right_shift,         2, same,     integers, "",   1, flat, flat) \
  OP(floor,          floor,               1, rounding, reals,    "",   1, flat, flat) \
  OP(ceil,           ceil,                1, rounding, reals,    "",   1, flat, flat) \
  OP(trunc,          trunc,               1, rounding, reals,    "",   1, flat, flat) \
  OP(rint,           rint,                1, real,     reals,    "",   1, flat, flat) \
  OP(copysign,       copysign,            2, real,     reals,    "",   1, a.id == b.id ? d : d * f(sign, a) * f(sign, r), flat) \
  OP(sqrt,           sqrt,                1, real,     reals,    "",   4, d / (r + r), flat) \
  OP(hypot,          hypotenuse,          2, real,     reals,    "",  10, flat_at(r, d * (a / r)), flat_at(r, d * (b / r))) \
  MATH(power,        pow,                 2, same,     reals,    "",  40, flat_at(b, flat_at(r / a, d * b * f(power, a, b - k(1)))), flat_at(a, flat_at(r, d * r * f(log, a)))) \
  MATH(cbrt,         cbrt,                1, real,     reals,    "",  20, d / (k(3) * r * r), flat) \
  MATH(exp,          exp,                 1, real,     reals,    "",  10, levelling(d, r), flat) \
  MATH(exp2,         exp2,                1, real,     reals,    "",  10, levelling(d, r * k(ln2)), flat) \
  MATH(expm1,        expm1,               1, real,     reals,    "",  20, levelling(d, f(exp, a)), flat) \
  MATH(log,          log,                 1, real,     reals,    "",  15, d / a, flat) \
  MATH(log2,         log2,                1, real,     reals,    "",  15, d / (a * k(ln2)), flat) \
  MATH(log10,        log10,               1, real,     reals,    "",  15, d / (a * k(ln10)), flat) \
  MATH(log1p,        log1p,               1, real,     reals,    "",  20, d / (a + k(1)), flat) \
  MATH(sin,          sin,                 1, real,     reals,    "",  15, d * f(cos, a), flat) \
  MATH(cos,          cos,                 1, real,     reals,    "",  15, -d * f(sin, a), flat) \
  MATH(tan,          tan,                 1, real,     reals,    "",  20, d * (k(1) + r * r), flat) \
  MATH(arcsin,       asin,                1, real,     reals,    "",  20, d / f(sqrt, (k(1) - a) * (k(1) + a)), flat) \
  MATH(arccos,       acos,                1, real,     reals,    "",  20, -d / f(sqrt, (k(1) - a) * (k(1) + a)), flat) \
  MATH(arctan,       atan,                1, real,     reals,    "",  20, levelling(d, k(1) / (k(1) + a * a)), flat) \
  MATH(arctan2,      atan2,               2, real,     reals,    "",  25, turning(d, b, f(hypot, a, b)), -turning(d, a, f(hypot, a, b))) \
  MATH(sinh,         sinh,                1, real,     reals,    "",  20, d * f(cosh, a), flat) \
  MATH(cosh,         cosh,                1, real,     reals,    "",  20, d * f(sinh, a), flat) \
  MATH(tanh,         tanh,                1, real,     reals,    "",  20, levelling(d, k(1) / (f(cosh, a) * f(cosh, a))), flat) \
  MATH(arcsinh,      asinh,               1, real,     reals,    "",  30, d / f(hypot, a, k(1)), flat) \
  MATH(arccosh,      acosh,               1, real,     reals,    "",  30, d / (f(sqrt, a - k(1)) * f(sqrt, a + k(1))), flat) \
  MATH(arctanh,      atanh,               1, real,     reals,    "",  30, d / ((k(1) - a) * (k(1) + a)), flat) \
  OP(integer_power,  integer_power,       2, internal, integers, "",  20, flat, flat) \
  OP(sine_ratio,     sine_ratio,          2, internal, reals,    "",   5, flat, d * sinc_slope(b, r)) \
  OP(settle,         settle,              2, internal, reals,    "",   1, flat_at(b, d), flat) \
  OP(unorm8,         unorm8,              1, internal, float32,  "",   2, flat, flat) \
  OP(unorm16,        unorm16,             1, internal, float32,  "",   2, flat, flat) \
  OP(float_of_bits,  float_of_bits,       1, internal, words,    "",   1, flat, flat) \
  OP(round_to_half,  round_to_half,       1, internal, reals,    "",   4, flat, flat) \
  OP(wrap_int8,      wrap_int8,           1, internal, int32,    "",   1, flat, flat) \
  OP(wrap_int16,     wrap_int16,          1, internal, int32,    "",   1, flat, flat) \
  OP(wrap_uint8,     wrap_uint8,          1, internal, int32,    "",   1, flat, flat) \
  OP(wrap_uint16,    wrap_uint16,         1, internal, int32,    "",   1, flat, flat) \
  OP(saturate_int8,  saturate_int8,       1, internal, int32,    "",   1, flat, flat) \
  OP(saturate_int16, saturate_int16,      1, internal, int32,    "",   1, flat, flat) \
  OP(saturate_uint8, saturate_uint8,      1, internal, int32,    "",   1, flat, flat) \
  OP(saturate_uint16, saturate_uint16,    1, internal, int32,    "",   1, flat, flat) \
  OP(index_add,      add,                 2, internal, indices,  "+",  1, flat, flat) \
  OP(index_multiply, multiply,            2, internal, indices,  "*",  1, flat, flat) \
  OP(index_quotient, quotient,            2, internal, indices,  "",  10, flat, flat)
// clang-format on

namespace texelscope::graph {

/// The table's rows, and two operations whose operands differ in type from their result.
enum class Op : std::uint8_t {
#define TEXELSCOPE_ROW(name, ...) name,
  TEXELSCOPE_OPERATIONS(TEXELSCOPE_ROW, TEXELSCOPE_ROW)
#undef TEXELSCOPE_ROW
      where,
  cast,
};

enum class Typing {
  same,      // the operands' common type
  exact,     // likewise, and the result never needs wrapping or rounding
  ratio,     // likewise, but float64 for integers
  real,      // the smallest float that holds the operands
  rounding,  // floats only; an integer is its own result
  compare,   // the common type in, bool out
  internal,  // not a function of the language
};

enum class Domain { numbers, reals, integers, bits, indices, words, float32, int32 };

/// The type in which `type` is computed: bool, a 32- or 64-bit integer, float32 or float64.
constexpr DType register_type(DType type) {
  using enum DType;
  if (type == int8 || type == int16 || type == uint8 || type == uint16) return int32;
  return type == float16 ? float32 : type;
}

constexpr bool contains(Domain domain, DType type) {
  switch (domain) {
    case Domain::numbers: return type != DType::boolean;
    case Domain::reals: return is_float(type);
    case Domain::integers: return is_integer(type);
    case Domain::bits: return !is_float(type);
    case Domain::indices: return is_signed(type);
    case Domain::words: return is_integer(type) && type != DType::int64;
    case Domain::float32: return type == DType::float32;
    case Domain::int32: return type == DType::int32;
  }
  return false;
}

struct Operation {
  Op op;
  std::string_view name;
  std::string_view function;
  int arity;
  Typing typing;
  Domain domain;
  std::string_view symbol;
  int cost;
};

std::span<const Operation> operations();
const Operation& describe(Op op);

}  // namespace texelscope::graph
