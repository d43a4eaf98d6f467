// What an interpreted step reads and writes: registers, and elements of any type. Device only.
#pragma once

#include "kernels/steps.h"

namespace texelscope::kernels {

/// A register holds a value in its low bytes.
template <class T>
TEXELSCOPE_INLINE T from_bits(uint64 bits) {
  if constexpr (is_same<T, bool>) {
    return static_cast<uint8>(bits) != 0;
  } else if constexpr (sizeof(T) == 8) {
    return bit_cast<T>(bits);
  } else {
    return bit_cast<T>(static_cast<uint32>(bits));
  }
}

template <class T>
TEXELSCOPE_INLINE uint64 to_bits(T value) {
  if constexpr (is_same<T, float16>) {
    return to_bits(static_cast<float>(value));
  } else if constexpr (sizeof(T) < 4) {
    return to_bits(static_cast<int>(value));
  } else if constexpr (sizeof(T) == 4) {
    return bit_cast<uint32>(value);
  } else {
    return bit_cast<uint64>(value);
  }
}

/// Calls `function` with the elements, as a pointer to their type.
template <class Function>
TEXELSCOPE_INLINE auto visit(Elements elements, Function function) {
  switch (elements.type) {
    case Stored::boolean: return function(static_cast<bool*>(elements.data));
    case Stored::int8: return function(static_cast<int8*>(elements.data));
    case Stored::int16: return function(static_cast<int16*>(elements.data));
    case Stored::int32: return function(static_cast<int32*>(elements.data));
    case Stored::int64: return function(static_cast<int64*>(elements.data));
    case Stored::uint8: return function(static_cast<uint8*>(elements.data));
    case Stored::uint16: return function(static_cast<uint16*>(elements.data));
    case Stored::uint32: return function(static_cast<uint32*>(elements.data));
    case Stored::uint64: return function(static_cast<uint64*>(elements.data));
    case Stored::float16: return function(static_cast<float16*>(elements.data));
    case Stored::float32: return function(static_cast<float*>(elements.data));
    default: return function(static_cast<double*>(elements.data));
  }
}

TEXELSCOPE_INLINE uint64 read_bits(Elements elements, int64 at) {
  return visit(elements, [&](auto* data) { return to_bits(data[at]); });
}

TEXELSCOPE_INLINE void write_bits(Elements elements, int64 at, uint64 bits) {
  visit(elements, [&]<class T>(T* data) {
    if constexpr (is_same<T, float16>) {
      data[at] = T(from_bits<float>(bits));
    } else if constexpr (is_real<T> || is_same<T, bool>) {
      data[at] = from_bits<T>(bits);
    } else {
      data[at] = static_cast<T>(bits);
    }
  });
}

struct Thread {
  uint64* registers;  // this thread's first
  const uint64* host_values;
  int64 threads;  // in the launch
  bool wide_indices;

  TEXELSCOPE_INLINE uint64 bits(Place place) const {
    return *(place < 0 ? host_values + ~place : registers + place * threads);
  }
  template <class T>
  TEXELSCOPE_INLINE T get(Place place) const {
    return from_bits<T>(bits(place));
  }
  TEXELSCOPE_INLINE int64 index(Place place) const {
    return wide_indices ? get<int64>(place) : get<int>(place);
  }
  TEXELSCOPE_INLINE void set(Place place, uint64 value) const {
    registers[place * threads] = value;
  }
};

}  // namespace texelscope::kernels
