// Shows a running program's arrays in Texelscope's viewer. C++17, Linux, and nothing to link.
//
//     texelscope::show("frame", pixels, {height, width, 4}, pitch, stream);
//     texelscope::show("albedo", texture_object);
#pragma once

#include <iterator>
#include <type_traits>

#include "arrays.h"

struct cudaArray;
struct CUarray_st;
struct __half;
struct __nv_bfloat16;

namespace texelscope {
namespace link {

/// A shape, from integers of any types or from a container of them.
struct Sizes {
  template <class... Integers, std::enable_if_t<(std::is_integral_v<Integers> && ...), int> = 0>
  Sizes(Integers... each) : sizes{static_cast<std::int64_t>(each)...} {}
  template <class Container, class = decltype(std::begin(std::declval<const Container&>()))>
  Sizes(const Container& all) : sizes(std::begin(all), std::end(all)) {}

  std::vector<std::int64_t> sizes;
};

namespace detail {

/// An element is a number, or else a vector such as float4, whose members are a last axis.
template <class T, class = void>
struct Element {
  using Number = T;
};
template <class T>
struct Element<T, std::void_t<decltype(T::x)>> {
  using Number = decltype(T::x);
};

template <class T>
constexpr Type type_of() {
  if constexpr (std::is_same_v<T, __half>) {
    return Type::float16;
  } else if constexpr (std::is_same_v<T, __nv_bfloat16>) {
    return Type::bfloat16;
  } else {
    static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8,
                  "show takes a pointer to numbers, or to vectors such as float4; "
                  "describe anything else with texelscope::link::Array");
    constexpr int doublings = (sizeof(T) > 1) + (sizeof(T) > 2) + (sizeof(T) > 4);
    constexpr Type smallest = std::is_signed_v<T> ? Type::int8 : Type::uint8;
    if (std::is_same_v<T, bool>) return Type::boolean;
    if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? Type::float32 : Type::float64;
    return static_cast<Type>(static_cast<int>(smallest) + doublings);
  }
}

/// Rows lie along H. With no layout, the axes are taken to be HW, or to end in HWC.
inline std::string set_pitch(Array& array, std::size_t pitch) {
  const std::size_t rank = array.shape.size();
  if (pitch == 0 || rank < 2) return {};
  std::size_t rows = array.layout.find('H');
  if (rows >= rank) rows = rank == 2 || !array.layout.empty() ? rank - 2 : rank - 3;
  array.strides.resize(rank);
  std::size_t step = size_of(array.type);
  for (std::size_t axis = rank; axis-- > 0;) {
    if (axis == rows && pitch < step) {
      return "its pitch, " + std::to_string(pitch) + " bytes, is less than a row's " +
             std::to_string(step);
    }
    if (axis == rows) step = pitch;
    array.strides[axis] = static_cast<std::int64_t>(step);
    step *= static_cast<std::size_t>(array.shape[axis]);
  }
  return {};
}

inline bool report(std::string_view name, const std::string& fault) {
  if (!fault.empty()) Sender::get().complain("cannot show \"" + std::string(name) + "\": " + fault);
  return fault.empty();
}

}  // namespace detail
}  // namespace link

// What stream 0 means is up to each source file, so each meaning has functions of its own.
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
inline namespace with_per_thread_stream {
inline CUstream_st* stream_meant_by(CUstream_st* stream) {
  return stream ? stream : reinterpret_cast<CUstream_st*>(2);
}
#else
inline namespace with_legacy_stream {
inline CUstream_st* stream_meant_by(CUstream_st* stream) { return stream; }
#endif

// Each `show` copies the array and returns, whatever the viewer is doing, and even if there is
// none. Host memory is copied at once, and GPU memory in its stream's order. If the array cannot be
// shown, it says why on stderr, once, and returns false. Any thread may call it.

inline bool show(std::string_view name, link::Array array) {
  array.stream = stream_meant_by(array.stream);
  return link::detail::report(name, link::send(name, array));
}

/// Host or device memory. `pitch` is the bytes from one row to the next; 0 if there are no gaps.
template <class T>
bool show(std::string_view name, const T* pointer, link::Sizes shape, std::size_t pitch = 0,
          CUstream_st* stream = nullptr, std::string_view layout = {}) {
  using Number = typename link::detail::Element<T>::Number;
  link::Array array;
  array.data = pointer;
  array.type = link::detail::type_of<Number>();
  array.shape = std::move(shape.sizes);
  array.layout = layout;
  array.stream = stream;
  if constexpr (!std::is_same_v<T, Number>) {
    constexpr std::size_t number_bytes = sizeof(Number);
    if (!layout.empty() && layout.size() == array.shape.size()) array.layout += 'C';
    array.shape.push_back(sizeof(T) / number_bytes);
  }
  return link::detail::report(name, link::detail::set_pitch(array, pitch)) &&
         show(name, std::move(array));
}

inline bool show(std::string_view name, const cudaArray* array, CUstream_st* stream = nullptr) {
  return link::detail::report(
      name, link::detail::send_cuda_array(name, array, stream_meant_by(stream), {}));
}

inline bool show(std::string_view name, const CUarray_st* array, CUstream_st* stream = nullptr) {
  return show(name, reinterpret_cast<const cudaArray*>(array), stream);
}

/// A cudaTextureObject_t: its texels, its address modes and its filter.
inline bool show(std::string_view name, unsigned long long texture, CUstream_st* stream = nullptr) {
  return link::detail::report(name,
                              link::detail::send_texture(name, texture, stream_meant_by(stream)));
}

}  // inline namespace

/// Waits until the viewer has answered the last frame of every name; `exit` does this by itself.
/// False if there is no viewer, or if it stays silent for two seconds.
inline bool flush() {
  link::detail::Sender* sender = link::detail::Sender::existing();
  return !sender || sender->flush();
}

}  // namespace texelscope
