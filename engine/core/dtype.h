// The twelve element types, and NumPy 2's rule for mixing them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace texelscope {

// clang-format off
enum class DType : std::uint8_t {
  boolean, int8, int16, int32, int64, uint8, uint16, uint32, uint64, float16, float32, float64
};
// clang-format on
inline constexpr int dtype_count = 12;

/// NumPy's name: "bool", "uint8", "float32"...
std::string_view name_of(DType type);
std::optional<DType> dtype_named(std::string_view name);
std::size_t size_of(DType type);

constexpr bool is_float(DType type) { return type >= DType::float16; }
constexpr bool is_signed(DType type) { return type >= DType::int8 && type <= DType::int64; }
constexpr bool is_unsigned(DType type) { return type >= DType::uint8 && type <= DType::uint64; }
constexpr bool is_integer(DType type) { return is_signed(type) || is_unsigned(type); }

/// np.promote_types.
DType promote(DType a, DType b);

/// The element at `address`, which need not be aligned.
double read_element(DType type, const void* address);
/// Stores `value`: rounded to nearest for floats; truncated and saturated for integers.
void write_element(DType type, void* address, double value);

}  // namespace texelscope
