#include "app/render/lines.h"

#include <algorithm>
#include <cstring>

#include "engine/cuda/driver.h"

namespace texelscope::rendering {

Tensor read_line(const display::Plane& plane, document::Line line) {
  const long long across = line.is_row ? plane.height : plane.width;
  const long long index = std::clamp<long long>(line.index, 0, across - 1);
  const long long count = line.is_row ? plane.width : plane.height;
  const long long size = plane.element_size, pixel = size * plane.channels;
  const long long stride = std::max(line.is_row ? plane.x_stride : plane.y_stride, size);
  Tensor result({line.is_row ? 1 : count, line.is_row ? count : 1, plane.channels}, "HWC",
                static_cast<DType>(plane.type));
  for (int c = 0; c < plane.channels; ++c) {
    const char* from = line.is_row ? plane.address(0, index, c) : plane.address(index, 0, c);
    char* to = result.data<char>() + c * size;
    if (plane.device >= 0) {
      const cuda::UsingDevice device(plane.device);
      const CUDA_MEMCPY2D copy{.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                               .srcDevice = cuda::device_pointer(from),
                               .srcPitch = static_cast<std::size_t>(stride),
                               .dstMemoryType = CU_MEMORYTYPE_HOST,
                               .dstHost = to,
                               .dstPitch = static_cast<std::size_t>(pixel),
                               .WidthInBytes = static_cast<std::size_t>(size),
                               .Height = static_cast<std::size_t>(count)};
      cuda::check(cuda::driver().cuMemcpy2DUnaligned(&copy), "reading a profile");
    } else {
      for (long long i = 0; i < count; ++i) std::memcpy(to + i * pixel, from + i * stride, size);
    }
  }
  return result;
}

}  // namespace texelscope::rendering
