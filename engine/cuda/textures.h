// One kernel's CUDA arrays and texture objects, on the current device.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "engine/cuda/module.h"
#include "engine/cuda/texture_plan.h"

namespace texelscope::cuda {

class Textures {
 public:
  /// The module and the buffers must outlive this. Throws DeviceError.
  Textures(const TexturePlan& textures, const Module& module, const compiler::Plan& plan,
           std::span<const Tensor> buffers);

  /// Before each launch of the kernel, with the host's values for it: copies texels that may have
  /// changed, and replaces objects whose border has. No earlier launch may still be running.
  void prepare(std::span<const graph::Scalar> values, cudaStream_t stream);
  cudaTextureObject_t object(int index) const { return *objects_[index].handle; }

 private:
  struct Array {
    std::shared_ptr<cudaArray> memory;
    std::shared_ptr<const cudaSurfaceObject_t> surface;
    const void* fill;
    kernels::Texture<std::byte> from;
    bool immutable;
    bool filled = false;
  };
  struct Object {
    ObjectPlan plan;
    bool integers;
    std::array<std::uint32_t, 4> border = {};  // its bits
    std::shared_ptr<const cudaTextureObject_t> handle = {};
  };

  std::vector<Array> arrays_;
  std::vector<Object> objects_;
};

}  // namespace texelscope::cuda
