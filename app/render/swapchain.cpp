#include "app/render/swapchain.h"

#include <algorithm>
#include <utility>

#include "engine/core/diagnostic.h"

namespace texelscope::rendering {
namespace {

constexpr int most_failures = 300;  // some seconds of retries

/// On Wayland a FIFO present waits until the window is next seen, holding the queue that the
/// evaluating thread needs too. A mailbox never waits, and every Wayland driver must offer one.
vk::PresentModeKHR present_mode(const Context& context) {
  const auto offers = context.physical.getSurfacePresentModesKHR(*context.surface);
  return std::ranges::contains(offers, vk::PresentModeKHR::eMailbox) ? vk::PresentModeKHR::eMailbox
                                                                     : vk::PresentModeKHR::eFifo;
}

}  // namespace

vk::Format window_format(const Context& context) {
  // ImGui's colours are already encoded, so the format must not encode them again.
  using enum vk::Format;
  const auto offers = context.physical.getSurfaceFormatsKHR(*context.surface);
  for (const vk::Format format :
       {eB8G8R8A8Unorm, eR8G8B8A8Unorm, eA2R10G10B10UnormPack32, eA2B10G10R10UnormPack32}) {
    const vk::SurfaceFormatKHR wanted{format, vk::ColorSpaceKHR::eSrgbNonlinear};
    if (std::ranges::contains(offers, wanted)) return format;
  }
  throw Error("the window offers no 24- or 30-bit colour format");
}

Swapchain::Swapchain(Context& context)
    : context_(context),
      format_(window_format(context)),
      acquired_(context.device.createSemaphore({})) {}

void Swapchain::try_out(Context& context) {
  // A window manager may be resizing a new window, which one attempt could not tell from a fault.
  for (int attempts_left = 2;; --attempts_left) {
    try {
      return Swapchain(context).build({640, 400});
    } catch (const vk::SystemError&) {
      if (attempts_left == 0) throw;
    }
  }
}

std::optional<Target> Swapchain::acquire(vk::Extent2D wanted) {
  // Wayland never reports a resized window as out of date, so the size is compared too.
  if (stale_ || wanted != wanted_) rebuild(wanted);
  if (stale_) return {};
  const auto [result, index] = chain_.acquireNextImage(250'000'000, *acquired_);
  stale_ = result == vk::Result::eErrorOutOfDateKHR || result == vk::Result::eSuboptimalKHR;
  if (result != vk::Result::eSuccess && result != vk::Result::eSuboptimalKHR) return {};
  index_ = index;
  return Target{images_[index], *views_[index], extent_};
}

void Swapchain::submit_and_present(Commands& commands) {
  commands.transition(images_[index_], vk::ImageLayout::eGeneral, vk::ImageLayout::ePresentSrcKHR);
  commands.wait_for(*acquired_);
  commands.signal(*drawn_[index_]);
  commands.submit();
  const std::scoped_lock lock(context_.queue_mutex);
  stale_ |= context_.queue.presentKHR({.waitSemaphoreCount = 1,
                                       .pWaitSemaphores = &*drawn_[index_],
                                       .swapchainCount = 1,
                                       .pSwapchains = &*chain_,
                                       .pImageIndices = &index_}) != vk::Result::eSuccess;
}

/// Drivers fail when the window changes size again under them, and the next frame tries again.
void Swapchain::rebuild(vk::Extent2D wanted) {
  try {
    build(wanted);
    failures_ = 0;
  } catch (const vk::SystemError& error) {
    if (++failures_ < most_failures) return;
    throw Error(std::string("Vulkan can no longer draw to the window: ") + error.what(),
                "the next viewer will offer any unsaved edits");
  }
}

void Swapchain::build(vk::Extent2D wanted) {
  stale_ = true;
  const auto limits = context_.physical.getSurfaceCapabilitiesKHR(*context_.surface);
  const vk::Extent2D low = limits.minImageExtent, high = limits.maxImageExtent;
  extent_ = vk::Extent2D{std::clamp(wanted.width, low.width, high.width),
                         std::clamp(wanted.height, low.height, high.height)};
  if (extent_.width == 0 || extent_.height == 0) return;
  wait_until_idle(context_);
  views_.clear();
  // The old one is retired even if the new one fails, and may not be passed twice.
  const vk::raii::SwapchainKHR old = std::exchange(chain_, nullptr);
  const auto alphas = static_cast<std::uint32_t>(limits.supportedCompositeAlpha);
  chain_ = context_.device.createSwapchainKHR(
      {.surface = *context_.surface,
       .minImageCount = limits.minImageCount,
       .imageFormat = format_,
       .imageExtent = extent_,
       .imageArrayLayers = 1,
       .imageUsage =
           vk::ImageUsageFlagBits::eColorAttachment | vk::ImageUsageFlagBits::eTransferDst,
       .preTransform = limits.currentTransform,
       .compositeAlpha = static_cast<vk::CompositeAlphaFlagBitsKHR>(alphas & -alphas),
       .presentMode = present_mode(context_),
       .clipped = true,
       .oldSwapchain = *old});
  images_ = chain_.getImages();
  for (const vk::Image image : images_) views_.push_back(make_view(context_, image, format_));
  drawn_.clear();
  while (drawn_.size() < images_.size()) drawn_.push_back(context_.device.createSemaphore({}));
  wanted_ = wanted;
  stale_ = false;
}

}  // namespace texelscope::rendering
