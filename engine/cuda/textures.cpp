// Making and refreshing what the texture unit reads.
#include "engine/cuda/textures.h"

#include <bit>
#include <cstring>
#include <utility>

#include "engine/cuda/stream.h"
#include "engine/cuda/texture_setup.h"

namespace texelscope::cuda {
namespace {

constexpr std::size_t most_replaced = 256;

Owned<CUarray> make_array(const ArrayTexels& texels) {
  const CUDA_ARRAY3D_DESCRIPTOR description = set_up(texels).array;
  CUarray array = nullptr;
  check(driver().cuArray3DCreate(&array, &description), "allocating a texture");
  return {array, driver().cuArrayDestroy};
}

CUDA_RESOURCE_DESC resource_of(CUarray array) {
  CUDA_RESOURCE_DESC resource{};
  resource.resType = CU_RESOURCE_TYPE_ARRAY;
  resource.res.array.hArray = array;
  return resource;
}

}  // namespace

Textures::Textures(const TexturePlan& textures, const Module& module, const compiler::Plan& plan) {
  for (const auto& [texels, fill] : textures.arrays) {
    const auto memory = make_array(texels);
    const auto resource = resource_of(memory.get());
    CUsurfObject surface = 0;
    check(driver().cuSurfObjectCreate(&surface, &resource), "making a texture");
    const Owned<CUsurfObject> owned(surface, driver().cuSurfObjectDestroy);
    const auto& source = plan.buffers[texels.buffer].source;
    arrays_.push_back({texels, memory, owned, module.kernel(fill), source && source->constant});
  }
  for (const auto& object : textures.objects) objects_.push_back({object});
  if (!objects_.empty()) last_use_ = make_event();
}

Textures::~Textures() {
  if (last_use_) driver().cuEventSynchronize(last_use_.get());
}

void Textures::update(Object& object, std::span<const graph::Scalar> values) {
  std::array<std::uint32_t, 4> border{};
  for (std::size_t c = 0; c < object.plan.border.size(); ++c) {
    border[c] = std::bit_cast<std::uint32_t>(values[object.plan.border[c]].as<float>() /
                                             object.plan.border_scale);
  }
  if (object.handle && border == object.border) return;
  if (replaced_.size() >= most_replaced) {
    check(driver().cuEventSynchronize(last_use_.get()), "running a kernel");
    replaced_.clear();
  }
  CUDA_TEXTURE_DESC description = set_up(object.plan);
  std::memcpy(description.borderColor, border.data(), sizeof border);
  const auto resource = resource_of(arrays_[object.plan.array].memory.get());
  CUtexObject handle = 0;
  check(driver().cuTexObjectCreate(&handle, &resource, &description, nullptr), "making a texture");
  replaced_.push_back(std::exchange(object.handle, {handle, driver().cuTexObjectDestroy}));
  object.border = border;
}

Textures::Use::Use(Textures& textures, std::span<const graph::Scalar> values,
                   std::span<std::byte* const> buffers, CUstream stream)
    : textures_(textures), stream_(stream) {
  if (textures.objects_.empty()) return;
  lock_ = std::unique_lock(textures.mutex_);
  for (Object& object : textures.objects_) textures.update(object, values);
  check(driver().cuStreamWaitEvent(stream, textures.last_use_.get(), 0), "filling a texture");
  for (Array& array : textures.arrays_) {
    if (array.constant && array.filled) continue;
    const ArrayTexels& texels = array.texels;
    auto surface = array.surface.get();
    kernels::Texture<std::byte> from{buffers[texels.buffer] + texels.origin * size_of(texels.dtype),
                                     {texels.size[0], texels.size[1], texels.size[2]},
                                     {texels.stride[0], texels.stride[1], texels.stride[2]},
                                     texels.channel_stride};
    void* arguments[] = {&surface, &from};
    const auto [description, grid, block] = set_up(texels);
    launch(array.fill, {grid[0], grid[1], grid[2]}, {block[0], block[1]}, arguments, stream);
    array.filled = true;
  }
}

Textures::Use::~Use() {
  if (lock_) driver().cuEventRecord(textures_.last_use_.get(), stream_);
}

}  // namespace texelscope::cuda
