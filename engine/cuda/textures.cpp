// Making and refreshing what the texture unit reads.
#include "engine/cuda/textures.h"

#include <bit>
#include <cstring>

#include "engine/cuda/device.h"

namespace texelscope::cuda {
namespace {

std::shared_ptr<cudaArray> make_array(const ArrayTexels& texels) {
  const auto bits = static_cast<int>(8 * size_of(texels.dtype));
  const int more = texels.channels > 2 ? bits : 0;
  const cudaChannelFormatDesc format = {bits, texels.channels > 1 ? bits : 0, more, more,
                                        is_float(texels.dtype)    ? cudaChannelFormatKindFloat
                                        : is_signed(texels.dtype) ? cudaChannelFormatKindSigned
                                                                  : cudaChannelFormatKindUnsigned};
  const auto size = [&](int axis) {
    return static_cast<std::size_t>(axis < texels.dimensions ? texels.size[axis] : 0);
  };
  cudaArray_t array = nullptr;
  check(cudaMalloc3DArray(&array, &format, {size(0), size(1), size(2)}, cudaArraySurfaceLoadStore),
        "allocating a texture");
  return {array, cudaFreeArray};
}

cudaResourceDesc resource_of(cudaArray_t array) {
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = array;
  return resource;
}

// Surface and texture objects are both plain numbers.
template <class Handle>
std::shared_ptr<const Handle> owned(Handle handle, cudaError_t (*destroy)(Handle)) {
  struct Owner {
    Handle handle;
    cudaError_t (*destroy)(Handle);
    ~Owner() { destroy(handle); }
  };
  const auto owner = std::make_shared<Owner>(handle, destroy);
  return {owner, &owner->handle};
}

cudaTextureAddressMode address_mode(kernels::Address address) {
  switch (address) {
    case kernels::Address::wrap: return cudaAddressModeWrap;
    case kernels::Address::mirror: return cudaAddressModeMirror;
    case kernels::Address::border: return cudaAddressModeBorder;
    default: return cudaAddressModeClamp;
  }
}

}  // namespace

Textures::Textures(const TexturePlan& textures, const Module& module, const compiler::Plan& plan,
                   std::span<const Tensor> buffers) {
  for (const auto& [texels, fill] : textures.arrays) {
    auto memory = make_array(texels);
    const auto resource = resource_of(memory.get());
    cudaSurfaceObject_t surface = 0;
    check(cudaCreateSurfaceObject(&surface, &resource), "making a texture");
    const auto& source = plan.buffers[texels.buffer].source;
    arrays_.push_back({std::move(memory),
                       owned(surface, cudaDestroySurfaceObject),
                       module.kernel(fill),
                       {buffers[texels.buffer].data() + texels.origin * size_of(texels.dtype),
                        {texels.size[0], texels.size[1], texels.size[2]},
                        {texels.stride[0], texels.stride[1], texels.stride[2]},
                        texels.channel_stride},
                       source && source->immutable});
  }
  for (const auto& object : textures.objects) {
    objects_.push_back({object, is_integer(textures.arrays[object.array].texels.dtype)});
  }
}

void Textures::prepare(std::span<const graph::Scalar> values, cudaStream_t stream) {
  for (Array& array : arrays_) {
    if (array.immutable && array.filled) continue;
    auto surface = *array.surface;
    void* arguments[] = {&surface, &array.from};
    const auto blocks = [&](int axis, int threads) {
      return static_cast<unsigned>((array.from.size[axis] + threads - 1) / threads);
    };
    check(cudaLaunchKernel(array.fill, {blocks(0, 32), blocks(1, 8), blocks(2, 1)}, {32, 8},
                           arguments, 0, stream),
          "filling a texture");
    array.filled = true;
  }
  for (Object& object : objects_) {
    const auto& sampler = object.plan.sampler;
    std::array<std::uint32_t, 4> border{};
    for (std::size_t c = 0; c < object.plan.border.size(); ++c) {
      border[c] = std::bit_cast<std::uint32_t>(values[object.plan.border[c]].as<float>() /
                                               object.plan.border_scale);
    }
    if (object.handle && border == object.border) continue;
    cudaTextureDesc description{};
    for (int axis = 0; axis < 3; ++axis)
      description.addressMode[axis] = address_mode(sampler.address[axis]);
    description.filterMode =
        sampler.filter == kernels::Filter::linear ? cudaFilterModeLinear : cudaFilterModePoint;
    description.readMode = object.integers ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
    description.normalizedCoords = sampler.normalized;
    std::memcpy(description.borderColor, border.data(), sizeof border);
    const auto resource = resource_of(arrays_[object.plan.array].memory.get());
    cudaTextureObject_t handle = 0;
    check(cudaCreateTextureObject(&handle, &resource, &description, nullptr), "making a texture");
    object.handle = owned(handle, cudaDestroyTextureObject);
    object.border = border;
  }
}

}  // namespace texelscope::cuda
