// One number, and the operations on it. The checker folds constants with these, and the host
// computes with them whatever depends only on params.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "engine/graph/operations.h"

namespace texelscope::graph {

/// The bytes of a value in a register type, which its holder knows. Unused bytes are 0.
struct Scalar {
  std::uint64_t bits = 0;

  template <class T>
  static Scalar of(T value) {
    Scalar scalar;
    std::memcpy(&scalar.bits, &value, sizeof value);
    return scalar;
  }
  template <class T>
  T as() const {
    T value;
    std::memcpy(&value, &bits, sizeof value);
    return value;
  }
  bool operator==(const Scalar&) const = default;
};

/// Calls `function(T{})` with the C++ type in which `type` is computed.
template <class Function>
decltype(auto) visit_register(DType type, Function&& function) {
  switch (register_type(type)) {
    case DType::boolean: return function(bool{});
    case DType::int32: return function(std::int32_t{});
    case DType::uint32: return function(std::uint32_t{});
    case DType::int64: return function(std::int64_t{});
    case DType::uint64: return function(std::uint64_t{});
    case DType::float32: return function(float{});
    default: return function(double{});
  }
}

template <class T>
constexpr DType dtype_of = std::is_same_v<T, bool>            ? DType::boolean
                           : std::is_same_v<T, std::int32_t>  ? DType::int32
                           : std::is_same_v<T, std::uint32_t> ? DType::uint32
                           : std::is_same_v<T, std::int64_t>  ? DType::int64
                           : std::is_same_v<T, std::uint64_t> ? DType::uint64
                           : std::is_same_v<T, float>         ? DType::float32
                                                              : DType::float64;

/// An operation between register types.
struct Step {
  Op op;
  DType result;
};

/// How `op` from `operand` to `result` is done in registers. The first step takes the operands,
/// and each later one the result before it. A cast that changes nothing has no steps.
std::vector<Step> steps_of(Op op, DType operand, DType result);

/// One step. `operand` is the register type of the last operand.
Scalar evaluate(Step step, DType operand, std::span<const Scalar> operands);

/// A whole operation, on any types.
Scalar evaluate(Op op, DType operand, DType result, std::span<const Scalar> operands);

Scalar convert(Scalar value, DType from, DType to);
Scalar from_double(double value, DType type);
double to_double(Scalar value, DType type);

/// The value that leaves others unchanged under add, multiply, minimum or maximum.
Scalar identity_of(Op op, DType type);

}  // namespace texelscope::graph
