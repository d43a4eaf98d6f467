// Combining values across threads, always in the same order. Device only.
// `Combine` takes two values, and then any `extra` arguments.
#pragma once

#include "kernels/arithmetic.h"

namespace texelscope::kernels {

/// The first thread of each warp gets the total.
template <auto Combine, class T, class... Extra>
TEXELSCOPE_INLINE T warp_total(T value, Extra... extra) {
  TEXELSCOPE_UNROLL
  for (int distance = 16; distance > 0; distance /= 2) {
    value = Combine(value, __shfl_down_sync(0xFFFFFFFF, value, distance), extra...);
  }
  return value;
}

/// The first thread of a block of whole warps gets the total. Every thread must call it.
template <auto Combine, class T, class... Extra>
TEXELSCOPE_INLINE T block_total(T value, T identity, Extra... extra) {
  __shared__ T warps[32];
  const int thread = threadIdx.y * blockDim.x + threadIdx.x;
  value = warp_total<Combine>(value, extra...);
  __syncthreads();  // an earlier call may still be reading
  if (thread % 32 == 0) warps[thread / 32] = value;
  __syncthreads();
  return warp_total<Combine>(thread < blockDim.x * blockDim.y / 32 ? warps[thread] : identity,
                             extra...);
}

/// Combines partial[part][element] over its parts, for the first thread of the block.
template <auto Combine, class T, class... Extra>
TEXELSCOPE_INLINE T total_of_parts(const T* partial, int element, int elements, int parts,
                                   T identity, Extra... extra) {
  T total = identity;
  for (int part = threadIdx.x; part < parts; part += blockDim.x) {
    total = Combine(total, partial[static_cast<int64>(part) * elements + element], extra...);
  }
  return block_total<Combine>(total, identity, extra...);
}

/// One block takes each element.
template <auto Combine, class T>
TEXELSCOPE_INLINE void finish(T* out, const T* partial, int first_block, int elements, int parts,
                              T identity) {
  const int element = static_cast<int>(blockIdx.x) - first_block;
  if (element < 0 || element >= elements) return;
  const T total = total_of_parts<Combine>(partial, element, elements, parts, identity);
  if (threadIdx.x == 0) out[element] = total;
}

}  // namespace texelscope::kernels
