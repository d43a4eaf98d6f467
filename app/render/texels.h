// Writing a plane's texels and exact values, on the host or with CUDA. No Vulkan here.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "engine/core/tensor.h"
#include "engine/cuda/device.h"
#include "engine/cuda/module.h"
#include "kernels/plane.h"

namespace texelscope::rendering {

/// What a plane is turned into: RGBA float32 texels, and perhaps its own elements, densely.
struct Format {
  int width = 0;
  int height = 0;
  std::int64_t step = 1;
  std::size_t value_bytes = 0;

  std::size_t texel_bytes() const { return std::size_t{16} * width * height; }
};

void write_texels(const display::Plane& plane, const Format& format, float* texels, char* values);

/// A Vulkan allocation or semaphore. `open` gives a new file descriptor for it.
struct Export {
  std::function<int()> open;
  std::size_t bytes = 0;
};

/// CUDA's side of a shared image, buffer and semaphore. Destroy it before them.
class Import {
 public:
  /// `values` may have no bytes. Throws DeviceError.
  Import(int ordinal, const Format& format, const Export& image, const Export& values,
         const Export& timeline);

 private:
  friend class CudaWriter;
  // Destroyed from the last to the first: users before what they use.
  cuda::Owned<CUexternalSemaphore> timeline_;
  cuda::Owned<CUexternalMemory> image_memory_, values_memory_;
  cuda::Owned<CUmipmappedArray> levels_;
  cuda::Owned<CUdeviceptr> values_;
  cuda::Owned<CUsurfObject> surface_;
};

/// Both ways of writing return when they are done, so Vulkan never waits for a signal that a
/// failed kernel would not give, and the plane may be overwritten at once.
class CudaWriter {
 public:
  explicit CudaWriter(const cuda::DeviceInfo& device);
  int ordinal() const { return ordinal_; }

  /// Waits for `value` on the timeline, and signals the next.
  void write_shared(const display::Plane& plane, const Format& format, const Import& to,
                    std::uint64_t value);
  void write_to_host(const display::Plane& plane, const Format& format, float* texels,
                     char* values);

 private:
  void launch(display::Plane plane, Format format, CUsurfObject surface, CUdeviceptr texels,
              CUdeviceptr values);

  int ordinal_;
  std::optional<cuda::Module> module_;
  CUfunction kernel_ = nullptr;
  cuda::Owned<CUstream> stream_;
  Tensor scratch_;
};

}  // namespace texelscope::rendering
