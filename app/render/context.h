// Vulkan objects that the files of this folder share. Nothing outside it includes this.
#pragma once

#define VULKAN_HPP_NO_CONSTRUCTORS
#define VULKAN_HPP_NO_SETTERS
#define VULKAN_HPP_NO_SMART_HANDLE
#define VULKAN_HPP_NO_SPACESHIP_OPERATOR
#define VULKAN_HPP_HANDLE_ERROR_OUT_OF_DATE_AS_SUCCESS
#include <mutex>
#include <vulkan/vulkan_raii.hpp>

#include "app/render/gpu.h"

namespace texelscope::rendering {

struct Context {
  GpuOptions options;
  vk::raii::Context loader;
  vk::raii::Instance instance = nullptr;
  vk::raii::DebugUtilsMessengerEXT messenger = nullptr;
  vk::raii::SurfaceKHR surface = nullptr;
  vk::raii::PhysicalDevice physical = nullptr;
  vk::raii::Device device = nullptr;
  vk::raii::Queue queue = nullptr;
  std::uint32_t family = 0;
  std::mutex queue_mutex;  // the evaluating thread submits too, when it makes a shared picture
  std::vector<GpuInfo> devices;
  std::vector<std::string> failures;
};

/// Never throws, so destructors may call it.
void wait_until_idle(Context& context);

/// The viewer has a few large resources, so each gets a dedicated allocation.
enum class Memory { device, exported, host };

struct Allocation {
  vk::raii::DeviceMemory memory = nullptr;
  vk::DeviceSize allocated = 0;
};

struct Buffer : Allocation {
  Buffer() = default;
  Buffer(const Context& context, vk::DeviceSize bytes, Memory kind);

  vk::raii::Buffer buffer = nullptr;
  char* mapped = nullptr;  // for Memory::host
};

/// Images stay in the layout `eGeneral`.
struct Image : Allocation {
  Image() = default;
  Image(const Context& context, vk::Extent2D extent, vk::Format format, vk::ImageUsageFlags usage,
        Memory kind = Memory::device);

  vk::raii::Image image = nullptr;
  vk::raii::ImageView view = nullptr;
  vk::Extent2D extent;
};

inline constexpr vk::ImageSubresourceRange whole_image{vk::ImageAspectFlagBits::eColor, 0, 1, 0, 1};
inline constexpr vk::ImageSubresourceLayers only_layer{vk::ImageAspectFlagBits::eColor, 0, 0, 1};

vk::raii::ImageView make_view(const Context& context, vk::Image image, vk::Format format);

/// One command buffer, recorded and run over and over, by one thread at a time.
class Commands {
 public:
  explicit Commands(Context& context);

  void begin();
  const vk::raii::CommandBuffer* operator->() const { return &buffer_; }
  vk::CommandBuffer handle() const { return *buffer_; }

  /// Orders everything before it ahead of everything after it, the host's reads included.
  void barrier() const;
  void transition(vk::Image image, vk::ImageLayout from,
                  vk::ImageLayout to = vk::ImageLayout::eGeneral) const;
  /// Passes an image, and a buffer if there is one, from one queue family to another.
  void transfer(vk::Image image, vk::Buffer buffer, std::uint32_t from, std::uint32_t to) const;
  void wait_for(vk::Semaphore semaphore, std::uint64_t value = 0);
  void signal(vk::Semaphore semaphore, std::uint64_t value = 0);

  void submit();
  /// Returns when the device has done it. Throws Error if that takes too long.
  void finish() const;

 private:
  Context& context_;
  vk::raii::CommandPool pool_;
  vk::raii::CommandBuffer buffer_;
  vk::raii::Fence fence_;
  std::vector<vk::SemaphoreSubmitInfo> waits_, signals_;
};

class Picture;

/// Records what must come before this submission reads `picture`, and returns its image.
vk::ImageView acquire(const Picture& picture, Commands& commands);
/// Records what must come after.
void release(const Picture& picture, Commands& commands);

}  // namespace texelscope::rendering
