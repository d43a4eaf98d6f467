// A CUDA array has no address, so its storage copies the rows that a read touches.
#include "engine/runtime/texture.h"

#include <algorithm>
#include <cstring>
#include <tuple>
#include <vector>

#include "engine/core/diagnostic.h"
#include "engine/cuda/device.h"
#include "engine/cuda/memory.h"

namespace texelscope {
namespace {

int current_device() {
  int ordinal = 0;
  cuda::check(cudaGetDevice(&ordinal), "finding a texture's device");
  return ordinal;
}

class ArrayStorage final : public Storage {
 public:
  ArrayStorage(cudaArray_t array, cudaExtent extent, std::size_t texel_bytes)
      : array_(array),
        width_(extent.width),
        height_(std::max<std::size_t>(extent.height, 1)),
        row_bytes_(width_ * texel_bytes) {}

  Device device() const override { return Device::cuda; }
  std::byte* data() const override { return nullptr; }
  void read(std::ptrdiff_t offset, std::size_t bytes, void* to) const override {
    if (bytes == 0) return;
    cuda::check(cudaSetDevice(ordinal_), "choosing the device");
    const std::size_t first = offset / row_bytes_;
    const std::size_t end = (offset + bytes - 1) / row_bytes_ + 1;
    std::vector<std::byte> rows((end - first) * row_bytes_);
    for (std::size_t row = first; row < end;) {
      const auto count = std::min(end - row, height_ - row % height_);  // within one slice
      cudaMemcpy3DParms copy{};
      copy.srcArray = array_;
      copy.srcPos = {0, row % height_, row / height_};
      copy.dstPtr = {rows.data() + (row - first) * row_bytes_, row_bytes_, row_bytes_, count};
      copy.extent = {width_, count, 1};
      copy.kind = cudaMemcpyDeviceToHost;
      cuda::check(cudaMemcpy3D(&copy), "reading a texture");
      row += count;
    }
    std::memcpy(to, rows.data() + offset % row_bytes_, bytes);
  }

 private:
  int ordinal_ = current_device();
  cudaArray_t array_;
  std::size_t width_;
  std::size_t height_;
  std::size_t row_bytes_;
};

std::int64_t channels_of(const cudaChannelFormatDesc& format) {
  return (format.x + format.y + format.z + format.w) / format.x;
}

DType type_of(const cudaChannelFormatDesc& format) {
  const std::string kind = format.f == cudaChannelFormatKindFloat      ? "float"
                           : format.f == cudaChannelFormatKindSigned   ? "int"
                           : format.f == cudaChannelFormatKindUnsigned ? "uint"
                                                                       : "packed";
  if (const auto type = dtype_named(kind + std::to_string(format.x))) return *type;
  throw Error("this texture's format has no tensor type",
              "its channels must be of the signed, unsigned or float kind");
}

}  // namespace

Tensor texels_of(cudaArray* array) {
  cudaChannelFormatDesc format{};
  cudaExtent extent{};
  unsigned flags = 0;
  cuda::check(cudaArrayGetInfo(&format, &extent, &flags, array), "describing a texture");
  const DType type = type_of(format);
  const bool layered = (flags & (cudaArrayLayered | cudaArrayCubemap)) != 0;
  Shape shape;
  Layout layout;
  for (const auto& [name, size] :
       {std::pair{layered ? 'N' : 'D', extent.depth}, {'H', extent.height}, {'W', extent.width}}) {
    if (size == 0) continue;
    shape.push_back(static_cast<std::int64_t>(size));
    layout += name;
  }
  shape.push_back(channels_of(format));
  return {requirements(shape, layout + "C", type),
          std::make_shared<ArrayStorage>(array, extent, shape.back() * size_of(type))};
}

Tensor texels_of(unsigned long long texture_object) {
  cudaResourceDesc resource{};
  cuda::check(cudaGetTextureObjectResourceDesc(&resource, texture_object), "describing a texture");
  const auto& [array, mipmap, linear, pitched] =
      std::tie(resource.res.array, resource.res.mipmap, resource.res.linear, resource.res.pitch2D);
  if (resource.resType == cudaResourceTypeArray) return texels_of(array.array);
  if (resource.resType == cudaResourceTypeMipmappedArray) {
    cudaArray_t level = nullptr;
    cuda::check(cudaGetMipmappedArrayLevel(&level, mipmap.mipmap, 0), "describing a texture");
    return texels_of(level);
  }
  if (resource.resType == cudaResourceTypeLinear) {
    const DType type = type_of(linear.desc);
    const auto channels = channels_of(linear.desc);
    const auto width = static_cast<std::int64_t>(linear.sizeInBytes / size_of(type)) / channels;
    return {requirements({width, channels}, "WC", type),
            cuda::wrap(current_device(), linear.devPtr, {})};
  }
  const DType type = type_of(pitched.desc);
  auto needs = requirements({static_cast<std::int64_t>(pitched.height),
                             static_cast<std::int64_t>(pitched.width), channels_of(pitched.desc)},
                            "HWC", type);
  needs.strides[0] = static_cast<std::int64_t>(pitched.pitchInBytes);
  needs.bytes = pitched.pitchInBytes * pitched.height;
  return {std::move(needs), cuda::wrap(current_device(), pitched.devPtr, {})};
}

}  // namespace texelscope
