#include "app/render/renderer.h"

#include <imgui.h>
#include <imgui_impl_vulkan.h>

#include <cstring>

#include "app/render/painter.h"
#include "engine/core/diagnostic.h"

namespace texelscope::rendering {
namespace {

constexpr auto general = vk::ImageLayout::eGeneral;

struct Target {
  vk::Image image;
  vk::ImageView view;
  vk::Extent2D extent;
};

/// ImGui's colours are already encoded, so the format must not encode them again.
vk::Format target_format(const Context& context) {
  if (!*context.surface) return vk::Format::eR8G8B8A8Unorm;
  for (const auto& offer : context.physical.getSurfaceFormatsKHR(*context.surface)) {
    if (offer.format == vk::Format::eB8G8R8A8Unorm || offer.format == vk::Format::eR8G8B8A8Unorm) {
      return offer.format;
    }
  }
  throw Error("the window offers no 8-bit colour format");
}

void wait_until_idle(Context& context) {
  const std::scoped_lock lock(context.queue_mutex);
  vkQueueWaitIdle(*context.queue);  // the C call, as this runs in destructors and must not throw
}

class Swapchain {
 public:
  Swapchain(Context& context, vk::Format format)
      : context_(context), format_(format), acquired_(context.device.createSemaphore({})) {}

  std::optional<Target> acquire(vk::Extent2D wanted) {
    // Wayland never reports a resized window as out of date, so the size is compared too.
    if ((stale_ || wanted != wanted_) && !rebuild(wanted)) return {};
    const auto [result, index] = chain_.acquireNextImage(250'000'000, *acquired_);
    stale_ = result == vk::Result::eErrorOutOfDateKHR || result == vk::Result::eSuboptimalKHR;
    if (result != vk::Result::eSuccess && result != vk::Result::eSuboptimalKHR) return {};
    index_ = index;
    return Target{images_[index], *views_[index], extent_};
  }

  void submit_and_present(Commands& commands) {
    commands.transition(images_[index_], general, vk::ImageLayout::ePresentSrcKHR);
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

 private:
  bool rebuild(vk::Extent2D wanted) {
    const auto limits = context_.physical.getSurfaceCapabilitiesKHR(*context_.surface);
    const vk::Extent2D low = limits.minImageExtent, high = limits.maxImageExtent;
    extent_ = vk::Extent2D{std::clamp(wanted.width, low.width, high.width),
                           std::clamp(wanted.height, low.height, high.height)};
    stale_ = true;
    if (extent_.width == 0 || extent_.height == 0) return false;
    wait_until_idle(context_);
    views_.clear();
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
         .presentMode = vk::PresentModeKHR::eFifo,
         .clipped = true,
         .oldSwapchain = *chain_});
    images_ = chain_.getImages();
    for (const vk::Image image : images_) views_.push_back(make_view(context_, image, format_));
    drawn_.clear();
    while (drawn_.size() < images_.size()) drawn_.push_back(context_.device.createSemaphore({}));
    wanted_ = wanted;
    stale_ = false;
    return true;
  }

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
};

}  // namespace

struct Renderer::State {
  Context& context;
  vk::Format format = target_format(context);
  Commands commands{context};
  Painter painter{context, format == vk::Format::eB8G8R8A8Unorm};
  std::optional<Swapchain> swapchain;
  Image offscreen;

  std::optional<Target> target(vk::Extent2D extent) {
    if (swapchain) return swapchain->acquire(extent);
    if (offscreen.extent != extent) {
      offscreen = Image(context, extent, format, vk::ImageUsageFlagBits::eColorAttachment);
    }
    return Target{*offscreen.image, *offscreen.view, extent};
  }

  /// A copy, not a textured quad: a software driver does it many times faster.
  void draw_scene(const Scene& scene, const Target& target) {
    const vk::Image painted = painter.paint(scene, target.extent, commands);
    commands.barrier();
    commands->copyImage(painted, general, target.image, general,
                        vk::ImageCopy{.srcSubresource = only_layer,
                                      .dstSubresource = only_layer,
                                      .extent = {target.extent.width, target.extent.height, 1}});
  }

  void draw_interface(ImDrawData& interface, const Target& target) {
    const vk::RenderingAttachmentInfo colour{.imageView = target.view, .imageLayout = general};
    commands.barrier();
    commands->beginRendering({.renderArea = {.extent = target.extent},
                              .layerCount = 1,
                              .colorAttachmentCount = 1,
                              .pColorAttachments = &colour});
    {
      const std::scoped_lock lock(context.queue_mutex);  // ImGui submits new glyphs itself
      ImGui_ImplVulkan_RenderDrawData(&interface, commands.handle());
    }
    commands->endRendering();
  }

  void update(ImTextureData& texture, ImTextureStatus status) {
    const std::scoped_lock lock(context.queue_mutex);
    texture.Status = status;
    ImGui_ImplVulkan_UpdateTexture(&texture);
  }
};

Renderer::Renderer(const Gpu& gpu) : state_(std::make_unique<State>(gpu.context())) {
  Context& context = state_->context;
  if (*context.surface) state_->swapchain.emplace(context, state_->format);
  ImGui_ImplVulkan_InitInfo info{.MSAASamples = VK_SAMPLE_COUNT_1_BIT};
  info.ApiVersion = vk::ApiVersion13;
  info.Instance = *context.instance;
  info.PhysicalDevice = *context.physical;
  info.Device = *context.device;
  info.QueueFamily = context.family;
  info.Queue = *context.queue;
  info.DescriptorPoolSize = 512;
  info.MinImageCount = info.ImageCount = 2;
  info.MinAllocationSize = 1 << 20;
  info.UseDynamicRendering = true;
  info.PipelineRenderingCreateInfo = vk::PipelineRenderingCreateInfo{
      .colorAttachmentCount = 1, .pColorAttachmentFormats = &state_->format};
  ImGui_ImplVulkan_Init(&info);
}

Renderer::~Renderer() {
  wait_until_idle(state_->context);
  ImGui_ImplVulkan_Shutdown();
}

bool Renderer::draw(const Scene& scene, ImDrawData& interface) {
  const vk::Extent2D extent{
      static_cast<std::uint32_t>(interface.DisplaySize.x * interface.FramebufferScale.x),
      static_cast<std::uint32_t>(interface.DisplaySize.y * interface.FramebufferScale.y)};
  if (extent.width == 0 || extent.height == 0) return false;
  const std::optional<Target> target = state_->target(extent);
  if (!target) return false;

  Commands& commands = state_->commands;
  commands.begin();
  commands.transition(target->image, vk::ImageLayout::eUndefined);
  state_->draw_scene(scene, *target);
  state_->draw_interface(interface, *target);
  if (state_->swapchain) {
    state_->swapchain->submit_and_present(commands);
  } else {
    commands.submit();
  }
  commands.finish();
  return true;
}

Tensor Renderer::pixels() {
  const vk::Extent2D extent = state_->offscreen.extent;
  Tensor result({extent.height, extent.width, 4}, "HWC", DType::uint8);
  const Buffer buffer(state_->context, result.bytes(), Memory::host);
  Commands& commands = state_->commands;
  commands.begin();
  commands.barrier();
  commands->copyImageToBuffer(*state_->offscreen.image, general, *buffer.buffer,
                              vk::BufferImageCopy{.imageSubresource = only_layer,
                                                  .imageExtent = {extent.width, extent.height, 1}});
  commands.barrier();
  commands.submit();
  commands.finish();
  std::memcpy(result.data(), buffer.mapped, result.bytes());
  return result;
}

std::shared_ptr<ImTextureData> Renderer::make_texture(const Tensor& rgba) {
  auto texture = std::make_shared<ImTextureData>();
  const auto width = static_cast<unsigned short>(rgba.shape()[1]);
  const auto height = static_cast<unsigned short>(rgba.shape()[0]);
  texture->Create(ImTextureFormat_RGBA32, width, height);
  texture->UsedRect = texture->UpdateRect = {0, 0, width, height};
  std::memcpy(texture->GetPixels(), rgba.data(), rgba.bytes());
  state_->update(*texture, ImTextureStatus_WantCreate);
  return {texture.get(), [texture, state = state_.get()](ImTextureData*) {
            texture->UnusedFrames = 100;  // no frame is in flight, so it may go at once
            state->update(*texture, ImTextureStatus_WantDestroy);
          }};
}

}  // namespace texelscope::rendering
