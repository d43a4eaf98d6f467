// Loads and stores of several elements at once. Device only.
#pragma once

#include "kernels/prelude.h"

namespace texelscope::kernels {

/// `N` elements whose address is a multiple of `Bytes`, which lets them move that many at a time.
template <class T, int N, int Bytes>
struct alignas(Bytes) Aligned {
  Vec<T, N> elements;
};

template <int N, int Bytes, class T>
TEXELSCOPE_INLINE Vec<T, N> load(const T* __restrict__ from) {
  const auto whole = *reinterpret_cast<const Aligned<T, N, Bytes>*>(from);
  return whole.elements;
}

template <int Bytes, class T, int N>
TEXELSCOPE_INLINE void store(T* __restrict__ to, const Vec<T, N>& elements) {
  *reinterpret_cast<Aligned<T, N, Bytes>*>(to) = {elements};
}

}  // namespace texelscope::kernels
