// Names, sizes and promotion of the element types.
#include "engine/core/dtype.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "engine/core/visit.h"

namespace texelscope {
namespace {

constexpr std::array<std::string_view, dtype_count> names = {
    "bool",   "int8",   "int16",  "int32",   "int64",   "uint8",
    "uint16", "uint32", "uint64", "float16", "float32", "float64"};

bool holds(DType wide, DType narrow) {
  if (wide == narrow || narrow == DType::boolean || wide == DType::float64) return true;
  if (is_float(narrow) && !is_float(wide)) return false;
  if (is_signed(narrow) && is_unsigned(wide)) return false;
  return size_of(wide) > size_of(narrow);
}

}  // namespace

std::string_view name_of(DType type) { return names[static_cast<int>(type)]; }

std::optional<DType> dtype_named(std::string_view name) {
  const auto* found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<DType>(found - names.begin());
}

std::size_t size_of(DType type) {
  return visit_type(type, [](auto element) { return sizeof element; });
}

DType promote(DType a, DType b) {
  using enum DType;
  for (const DType type :
       {boolean, int8, uint8, int16, uint16, int32, uint32, int64, uint64, float16, float32}) {
    if (holds(type, a) && holds(type, b)) return type;
  }
  return float64;
}

double read_element(DType type, const void* address) {
  if (type == DType::boolean) return *static_cast<const unsigned char*>(address) != 0;
  return visit_type(type, [&](auto element) {
    std::memcpy(&element, address, sizeof element);
    return static_cast<double>(element);
  });
}

void write_element(DType type, void* address, double value) {
  visit_type(type, [&]<class T>(T element) {
    if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
      using Limits = std::numeric_limits<T>;
      if (value >= static_cast<double>(Limits::max())) {
        element = Limits::max();
      } else if (!std::isnan(value)) {
        element = static_cast<T>(std::max(value, static_cast<double>(Limits::min())));
      }
    } else {
      element = static_cast<T>(value);
    }
    std::memcpy(address, &element, sizeof element);
  });
}

}  // namespace texelscope
