// From a DType to its C++ type. Not installed: nvcc does not know _Float16.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "engine/core/dtype.h"

namespace texelscope {

/// Calls `function(T{})` with the C++ type that stores `type`.
template <class Function>
constexpr decltype(auto) visit_type(DType type, Function&& function) {
  switch (type) {
    case DType::boolean: return function(bool{});
    case DType::int8: return function(std::int8_t{});
    case DType::int16: return function(std::int16_t{});
    case DType::int32: return function(std::int32_t{});
    case DType::int64: return function(std::int64_t{});
    case DType::uint8: return function(std::uint8_t{});
    case DType::uint16: return function(std::uint16_t{});
    case DType::uint32: return function(std::uint32_t{});
    case DType::uint64: return function(std::uint64_t{});
    case DType::float16: return function(_Float16{});
    case DType::float32: return function(float{});
    case DType::float64: return function(double{});
  }
  std::unreachable();
}

/// The other way round.
template <class T>
inline constexpr DType type_stored_as = [] {
  for (int i = 0; i < dtype_count; ++i) {
    const auto type = static_cast<DType>(i);
    if (visit_type(type, []<class U>(U) { return std::is_same_v<T, U>; })) return type;
  }
  std::unreachable();
}();

}  // namespace texelscope
