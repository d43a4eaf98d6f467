// Turns a result into the texels that Vulkan draws and the exact values that it reads back.
#pragma once

#include "kernels/plane.h"

namespace texelscope::display {

template <class Bits>
__device__ void copy_pixel(const Plane& plane, long long x, long long y, char* values) {
  Bits* to = reinterpret_cast<Bits*>(values) + (y * plane.width + x) * plane.channels;
  for (int c = 0; c < plane.channels; ++c) to[c] = stored<Bits>(plane.address(x, y, c));
}

/// One thread a texel. Texels go to `texels` if it is given, else to `surface`. `values`, if it is
/// given, gets the elements as they are, densely; `step` is then 1.
extern "C" __global__ void publish(Plane plane, int width, int height, long long step,
                                   unsigned long long surface, float4* texels, char* values) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  const long long index = static_cast<long long>(y) * width + x;

  float4 texel = {0, 0, 0, 0};
  const bool packed = plane.type == float32_type && plane.channels == 4 && step == 1 &&
                      plane.channel_stride == 4 &&
                      reinterpret_cast<unsigned long long>(plane.address(x, y, 0)) % 16 == 0;
  if (packed) {
    texel = stored<float4>(plane.address(x, y, 0));
  } else {
    texel.x = block_mean(plane, x, y, 0, step);
    if (plane.channels > 1) texel.y = block_mean(plane, x, y, 1, step);
    if (plane.channels > 2) texel.z = block_mean(plane, x, y, 2, step);
    if (plane.channels > 3) texel.w = block_mean(plane, x, y, 3, step);
  }

  if (texels) {
    texels[index] = texel;
  } else {
    asm volatile("sust.b.2d.v4.b32.trap [%0, {%1, %2}], {%3, %4, %5, %6};" ::"l"(surface),
                 "r"(x * 16), "r"(y), "r"(__float_as_uint(texel.x)), "r"(__float_as_uint(texel.y)),
                 "r"(__float_as_uint(texel.z)), "r"(__float_as_uint(texel.w)));
  }

  if (!values) return;
  if (packed) {
    reinterpret_cast<float4*>(values)[index] = texel;
  } else if (plane.element_size == 1) {
    copy_pixel<unsigned char>(plane, x, y, values);
  } else if (plane.element_size == 2) {
    copy_pixel<unsigned short>(plane, x, y, values);
  } else if (plane.element_size == 4) {
    copy_pixel<unsigned>(plane, x, y, values);
  } else {
    copy_pixel<unsigned long long>(plane, x, y, values);
  }
}

}  // namespace texelscope::display
