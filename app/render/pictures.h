// Handing results to Vulkan: through memory shared with CUDA, or else through a staging copy.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "app/render/gpu.h"
#include "engine/core/tensor.h"
#include "kernels/plane.h"

namespace texelscope::rendering {

/// Pixels of a result.
struct Region {
  std::int64_t x = 0, y = 0, width = 0, height = 0;
  bool operator==(const Region&) const = default;
  bool contains(const Region& other) const {
    return other.x >= x && other.y >= y && other.x + other.width <= x + width &&
           other.y + other.height <= y + height;
  }
};

struct Slot;

/// Some or all of a result, ready to draw. It never changes. Draw and read it from one thread.
class Picture {
 public:
  Picture() = default;
  Picture(const Picture&) = delete;
  Picture& operator=(const Picture&) = delete;
  ~Picture();

  std::uint64_t serial = 0;
  Region region;
  std::int64_t step = 1;  // pixels to a texel
  bool sparse = false;    // a texel is the first of its pixels, not their mean
  int channels = 1;
  DType dtype = DType::float32;
  std::string why_staged;  // empty if it came through external memory
  std::shared_ptr<Slot> slot;

  bool has_values(const Region& part) const { return step == 1 && region.contains(part); }
  /// The exact elements, (height, width, channels), of a part for which `has_values`.
  Tensor values(const Region& part) const;
};

/// Makes pictures, reusing the memory of those that are gone. Use it from one thread at a time.
class PicturePool {
 public:
  /// `always_stage` is for measuring and testing the staging path where it is not needed.
  explicit PicturePool(const Gpu& gpu, bool always_stage = false);
  ~PicturePool();

  /// Copies `plane`, whose first pixel is at (x, y) of the result and whose pixels are `step`
  /// apart there. One too large for an image is averaged down. Throws Error or DeviceError.
  std::shared_ptr<const Picture> make(const display::Plane& plane, std::int64_t x = 0,
                                      std::int64_t y = 0, std::int64_t step = 1);
  /// Frees what has not been used lately, and allocates what the next pictures will need.
  void tidy();
  /// How many times it has allocated.
  std::uint64_t allocations() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace texelscope::rendering
