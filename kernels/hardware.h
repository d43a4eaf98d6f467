// like="cuda" on the texture unit itself. Device only. A line is an image of one row.
#pragma once

#include "kernels/source.h"

namespace texelscope::kernels {

/// Copies C channels of each texel into a CUDA array, which has four channels for three.
/// There is a thread for each texel of a slice, and a block for each slice.
template <int D, int C, class T>
TEXELSCOPE_INLINE void fill_array(cudaSurfaceObject_t surface, const Texture<T>& from) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const int z = blockIdx.z;
  if (x >= from.size[0] || y >= from.size[1]) return;
  const T* texel = from.data + x * from.stride[0] + y * from.stride[1] + z * from.stride[2];
  Vec<T, C == 3 ? 4 : C> channels{};
  TEXELSCOPE_UNROLL
  for (int c = 0; c < C; ++c) channels[c] = texel[c * from.channel_stride];
  constexpr int bytes = sizeof channels;
  const auto write = [&](auto whole) {
    memcpy(&whole, &channels, bytes);
    if constexpr (D == 3) {
      surf3Dwrite(whole, surface, x * bytes, y, z);
    } else {
      surf2Dwrite(whole, surface, x * bytes, y);
    }
  };
  if constexpr (bytes == 1) write(uint8());
  if constexpr (bytes == 2) write(uint16());
  if constexpr (bytes == 4) write(uint32());
  if constexpr (bytes == 8) write(uint2());
  if constexpr (bytes == 16) write(uint4());
}

/// The address modes, the filter and the border are the texture object's.
template <Sampler S, class T, int C, Format F, int D>
TEXELSCOPE_INLINE Vec<float, C> sample_hardware(cudaTextureObject_t object, Vec<float, D> at) {
  static_assert(S.like == Like::cuda && S.dimensions == D);
  const auto place = padded<float>(at);
  const float4 texel = D == 3 ? tex3D<float4>(object, place[0], place[1], place[2])
                              : tex2D<float4>(object, place[0], place[1]);
  const float all[] = {texel.x, texel.y, texel.z, texel.w};
  Vec<float, C> result;
  // The unit filters integers only as fractions of their full scale.
  constexpr bool whole = full_scale<T> > 1 && F == Format::plain;
  TEXELSCOPE_UNROLL
  for (int c = 0; c < C; ++c) result[c] = whole ? all[c] * full_scale<T> : all[c];
  return result;
}

}  // namespace texelscope::kernels
