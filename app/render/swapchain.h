// The images of a window, made anew whenever it changes.
#pragma once

#include <optional>

#include "app/render/context.h"

namespace texelscope::rendering {

/// What a frame is drawn into.
struct Target {
  vk::Image image;
  vk::ImageView view;
  vk::Extent2D extent;
};

/// The format of the window's images. Throws Error if it offers none that will do.
vk::Format window_format(const Context& context);

class Swapchain {
 public:
  explicit Swapchain(Context& context);
  /// Throws if the device cannot make one.
  static void try_out(Context& context);

  /// Nothing if the window cannot take a frame just now. Throws Error if it never can.
  std::optional<Target> acquire(vk::Extent2D wanted);
  void submit_and_present(Commands& commands);

 private:
  void build(vk::Extent2D wanted);
  void rebuild(vk::Extent2D wanted);

  Context& context_;
  vk::Format format_;
  vk::raii::Semaphore acquired_;
  std::vector<vk::raii::Semaphore> drawn_;  // one for each image
  vk::raii::SwapchainKHR chain_ = nullptr;
  std::vector<vk::Image> images_;
  std::vector<vk::raii::ImageView> views_;
  vk::Extent2D wanted_, extent_;
  std::uint32_t index_ = 0;
  bool stale_ = true;
  int failures_ = 0;  // in a row
};

}  // namespace texelscope::rendering
