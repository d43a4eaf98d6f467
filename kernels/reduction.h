// Combining values across threads, always in the same order. Device only.
#pragma once

#include "kernels/arithmetic.h"

namespace texelscope::kernels {

/// The first thread of each warp gets the total.
template <auto Combine, class T>
TEXELSCOPE_INLINE T warp_total(T value) {
  TEXELSCOPE_UNROLL
  for (int distance = 16; distance > 0; distance /= 2) {
    value = Combine(value, __shfl_down_sync(0xFFFFFFFF, value, distance));
  }
  return value;
}

/// The first thread of a block of whole warps gets the total. Every thread must call it.
template <auto Combine, class T>
TEXELSCOPE_INLINE T block_total(T value, T identity) {
  __shared__ T warps[32];
  const int thread = threadIdx.y * blockDim.x + threadIdx.x;
  value = warp_total<Combine>(value);
  __syncthreads();  // an earlier call may still be reading
  if (thread % 32 == 0) warps[thread / 32] = value;
  __syncthreads();
  return warp_total<Combine>(thread < blockDim.x * blockDim.y / 32 ? warps[thread] : identity);
}

/// Combines partial[part][element] over its parts. One block takes each element.
template <auto Combine, class T>
TEXELSCOPE_INLINE void finish(T* out, const T* partial, int first_block, int elements, int parts,
                              T identity) {
  const int element = static_cast<int>(blockIdx.x) - first_block;
  if (element < 0 || element >= elements) return;
  T total = identity;
  for (int part = threadIdx.x; part < parts; part += blockDim.x) {
    total = Combine(total, partial[static_cast<int64>(part) * elements + element]);
  }
  total = block_total<Combine>(total, identity);
  if (threadIdx.x == 0) out[element] = total;
}

}  // namespace texelscope::kernels
