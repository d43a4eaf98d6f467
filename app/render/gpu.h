// The Vulkan device that the viewer draws with.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/cuda/device.h"

struct VkInstance_T;
struct VkSurfaceKHR_T;

namespace texelscope::rendering {

struct GpuInfo;

struct GpuOptions {
  /// For a window. Without these no window-system call is made.
  std::vector<const char*> window_extensions = {};
  std::function<VkSurfaceKHR_T*(VkInstance_T*)> make_surface = {};
  /// Turns the validation layer on, and hears its warnings and errors, on any thread.
  std::function<void(const std::string&)> on_validation = {};
  /// Chooses among devices that are otherwise as good as each other. It is not asked about one
  /// alone.
  std::function<bool(const GpuInfo&)> prefer = {};
};

struct GpuInfo {
  std::string name;
  std::string driver;
  std::array<std::uint8_t, 16> uuid{};
  bool software = false;
  bool exports = false;  // memory and semaphores, as file descriptors
  int image_limit = 0;   // the longest side
};

/// Tells the Vulkan loader where the environment's software driver and layers are. It sets
/// environment variables, so call it before starting threads.
void add_environment_drivers();

/// The CUDA device that is the same hardware as `gpu`, or null.
const cuda::DeviceInfo* paired_device(const GpuInfo& gpu, const cuda::DeviceList& list);
/// Whether there is one and, if `ordinal` is given, it is that one.
bool can_share(const GpuInfo& gpu, const cuda::DeviceList& list, std::optional<int> ordinal);
/// The ordinal of that device, or else of the first that is usable; 0 if none is.
int nearest_device(const GpuInfo& gpu, const cuda::DeviceList& list);
/// Why results on CUDA device `ordinal` (-1: the CPU) need a staging copy; empty if they do not.
std::string why_staging(const GpuInfo& gpu, const cuda::DeviceList& list, int ordinal);

struct Context;

/// It outlives everything that is made from it.
class Gpu {
 public:
  /// Takes the best device that opens and, given a window, can draw to it. Throws Error if there is
  /// none.
  explicit Gpu(GpuOptions options = {});
  ~Gpu();

  const GpuInfo& info() const { return devices().front(); }
  /// Every device that would do, the one in use first.
  const std::vector<GpuInfo>& devices() const;
  /// A sentence for each better device that was tried and failed.
  const std::vector<std::string>& failures() const;
  Context& context() const { return *context_; }

 private:
  std::unique_ptr<Context> context_;
};

}  // namespace texelscope::rendering
