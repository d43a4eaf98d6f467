// One kernel's CUDA arrays and texture objects.
#pragma once

#include <array>
#include <mutex>
#include <span>
#include <vector>

#include "engine/cuda/module.h"
#include "engine/cuda/texture_plan.h"

namespace texelscope::cuda {

/// Arrays cannot be allocated in stream order, so every run shares these, and takes its turn.
class Textures {
 public:
  /// On the device in use. The module must outlive this. Throws DeviceError.
  Textures(const TexturePlan& textures, const Module& module, const compiler::Plan& plan);
  Textures(const Textures&) = delete;
  Textures& operator=(const Textures&) = delete;
  ~Textures();

  /// One turn, which lasts while the kernel is queued. The stream first waits for the turn before,
  /// then copies texels that may have changed. Objects get the border in the host's `values`.
  class Use {
   public:
    Use(Textures& textures, std::span<const graph::Scalar> values,
        std::span<std::byte* const> buffers, CUstream stream);
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;
    ~Use();
    CUtexObject object(int index) const { return textures_.objects_[index].handle.get(); }

   private:
    Textures& textures_;
    CUstream stream_;
    std::unique_lock<std::mutex> lock_;
  };

 private:
  struct Array {
    ArrayTexels texels;
    Owned<CUarray> memory;
    Owned<CUsurfObject> surface;
    CUfunction fill;
    bool constant;
    bool filled = false;
  };
  struct Object {
    ObjectPlan plan;
    std::array<std::uint32_t, 4> border = {};  // its bits
    Owned<CUtexObject> handle = {};
  };

  void update(Object& object, std::span<const graph::Scalar> values);

  std::vector<Array> arrays_;
  std::vector<Object> objects_;
  std::vector<Owned<CUtexObject>> replaced_;  // which a queued kernel may still read
  std::mutex mutex_;
  Owned<CUevent> last_use_;
};

}  // namespace texelscope::cuda
