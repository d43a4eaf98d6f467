// Choosing and opening a Vulkan device, and its buffers, images and command buffers.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "app/paths.h"
#include "app/render/swapchain.h"
#include "engine/core/diagnostic.h"

namespace texelscope::rendering {
namespace {

constexpr auto opaque_fd = vk::ExternalMemoryHandleTypeFlagBits::eOpaqueFd;
constexpr auto all_commands = vk::PipelineStageFlagBits2::eAllCommands;
constexpr auto all_access = vk::AccessFlagBits2::eMemoryRead | vk::AccessFlagBits2::eMemoryWrite;

template <class Barrier>
Barrier full_barrier() {
  return {.srcStageMask = all_commands,
          .srcAccessMask = all_access,
          .dstStageMask = all_commands,
          .dstAccessMask = all_access};
}

void add_to_search_path(const char* variable, const std::filesystem::path& entry) {
  const char* current = std::getenv(variable);
  std::string value = current ? current : "";
  if (!std::filesystem::exists(entry) || value.contains(entry.string())) return;
  value += (value.empty() ? "" : ":") + entry.string();
  setenv(variable, value.c_str(), 1);
}

vk::Bool32 hear(vk::DebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                vk::DebugUtilsMessageTypeFlagsEXT /*type*/,
                const vk::DebugUtilsMessengerCallbackDataEXT* data, void* options) {
  // The loader also reports drivers that it passed over, which is no fault of ours.
  if (!data->pMessageIdName || std::string_view(data->pMessageIdName) != "Loader Message") {
    static_cast<GpuOptions*>(options)->on_validation(data->pMessage);
  }
  return vk::False;
}

void open_instance(Context& context) {
  const bool validate = context.options.on_validation != nullptr;
  std::vector<const char*> extensions = context.options.window_extensions;
  if (validate) extensions.push_back(vk::EXTDebugUtilsExtensionName);
  const char* layer = "VK_LAYER_KHRONOS_validation";
  const vk::ApplicationInfo application{.pApplicationName = "Texelscope",
                                        .apiVersion = vk::ApiVersion13};
  context.instance = context.loader.createInstance(
      {.pApplicationInfo = &application,
       .enabledLayerCount = validate ? 1U : 0U,
       .ppEnabledLayerNames = &layer,
       .enabledExtensionCount = static_cast<std::uint32_t>(extensions.size()),
       .ppEnabledExtensionNames = extensions.data()});
  if (validate) {
    using Severity = vk::DebugUtilsMessageSeverityFlagBitsEXT;
    using Type = vk::DebugUtilsMessageTypeFlagBitsEXT;
    context.messenger = context.instance.createDebugUtilsMessengerEXT(
        {.messageSeverity = Severity::eWarning | Severity::eError,
         .messageType = Type::eGeneral | Type::eValidation | Type::ePerformance,
         .pfnUserCallback = hear,
         .pUserData = &context.options});
  }
  if (context.options.make_surface) {
    context.surface = {context.instance, context.options.make_surface(*context.instance)};
  }
}

struct Candidate {
  vk::raii::PhysicalDevice physical;
  std::uint32_t family;
  GpuInfo info;
  int rank;
};

std::optional<Candidate> consider(const Context& context, const vk::raii::PhysicalDevice& device) {
  if (device.getProperties().apiVersion < vk::ApiVersion13) return {};
  const auto families = device.getQueueFamilyProperties();
  const auto suits = [&](std::uint32_t family) {
    const auto needed = vk::QueueFlagBits::eGraphics | vk::QueueFlagBits::eCompute;
    return (families[family].queueFlags & needed) == needed &&
           (!*context.surface || device.getSurfaceSupportKHR(family, *context.surface));
  };
  std::uint32_t family = 0;
  while (family < families.size() && !suits(family)) ++family;
  if (family == families.size()) return {};

  const auto chain =
      device.getProperties2<vk::PhysicalDeviceProperties2, vk::PhysicalDeviceVulkan11Properties,
                            vk::PhysicalDeviceVulkan12Properties>();
  const auto& properties = chain.get<vk::PhysicalDeviceProperties2>().properties;
  const auto& driver = chain.get<vk::PhysicalDeviceVulkan12Properties>();
  const auto extensions = device.enumerateDeviceExtensionProperties();
  const auto has = [&](std::string_view name) {
    return std::ranges::any_of(extensions, [&](auto& e) { return name == e.extensionName.data(); });
  };
  GpuInfo info{.name = properties.deviceName.data(),
               .driver = fmt::format("{} {}", driver.driverName.data(), driver.driverInfo.data()),
               .uuid = chain.get<vk::PhysicalDeviceVulkan11Properties>().deviceUUID,
               .software = properties.deviceType == vk::PhysicalDeviceType::eCpu,
               .exports = has(vk::KHRExternalMemoryFdExtensionName) &&
                          has(vk::KHRExternalSemaphoreFdExtensionName),
               .image_limit = static_cast<int>(properties.limits.maxImageDimension2D)};
  // NVIDIA's come first, since only they can share memory with CUDA.
  const int rank = info.software                                                   ? 3
                   : driver.driverID == vk::DriverId::eNvidiaProprietary           ? 0
                   : properties.deviceType == vk::PhysicalDeviceType::eDiscreteGpu ? 1
                                                                                   : 2;
  return Candidate{device, family, std::move(info), rank};
}

/// The best first.
std::vector<Candidate> list_candidates(const Context& context) {
  std::vector<Candidate> candidates;
  for (const auto& device : context.instance.enumeratePhysicalDevices()) {
    if (auto candidate = consider(context, device)) candidates.push_back(std::move(*candidate));
  }
  std::ranges::stable_sort(candidates, {}, &Candidate::rank);
  if (context.options.prefer && candidates.size() > 1 && candidates[0].rank == candidates[1].rank) {
    std::ranges::stable_partition(candidates, context.options.prefer, &Candidate::info);
  }
  return candidates;
}

void open_device(Context& context, const Candidate& candidate) {
  context.physical = candidate.physical;
  context.family = candidate.family;
  std::vector<const char*> extensions;
  if (*context.surface) extensions.push_back(vk::KHRSwapchainExtensionName);
  if (candidate.info.exports) {
    extensions.push_back(vk::KHRExternalMemoryFdExtensionName);
    extensions.push_back(vk::KHRExternalSemaphoreFdExtensionName);
  }
  vk::PhysicalDeviceVulkan13Features newer{.synchronization2 = true, .dynamicRendering = true};
  const vk::PhysicalDeviceVulkan12Features features{.pNext = &newer, .timelineSemaphore = true};
  const float priority = 1;
  const vk::DeviceQueueCreateInfo queue{
      .queueFamilyIndex = context.family, .queueCount = 1, .pQueuePriorities = &priority};
  context.device = context.physical.createDevice(
      {.pNext = &features,
       .queueCreateInfoCount = 1,
       .pQueueCreateInfos = &queue,
       .enabledExtensionCount = static_cast<std::uint32_t>(extensions.size()),
       .ppEnabledExtensionNames = extensions.data()});
  context.queue = context.device.getQueue(context.family, 0);
}

/// On a hybrid laptop a GPU may claim to support a window that it cannot make a swapchain for.
void open_first_that_works(Context& context) {
  for (const Candidate& candidate : list_candidates(context)) {
    try {
      if (!*context.device) {
        open_device(context, candidate);
        if (*context.surface) Swapchain::try_out(context);
      }
      context.devices.push_back(candidate.info);
    } catch (const std::exception& error) {
      context.failures.push_back(fmt::format("{} failed ({})", candidate.info.name, error.what()));
      context.queue = nullptr;
      context.device = nullptr;
    }
  }
  if (!context.devices.empty()) return;
  throw Error(context.failures.empty() ? "no device can draw the viewer: it needs Vulkan 1.3"
                                       : fmt::format("no device can draw the viewer: {}",
                                                     fmt::join(context.failures, "; ")),
              "install your GPU's Vulkan driver, or Mesa's lavapipe");
}

Allocation allocate(const Context& context, const vk::MemoryRequirements& needs, Memory kind,
                    vk::MemoryDedicatedAllocateInfo dedicated) {
  using Flag = vk::MemoryPropertyFlagBits;
  const auto types = context.physical.getMemoryProperties();
  const vk::ExportMemoryAllocateInfo exported{.handleTypes = opaque_fd};
  if (kind == Memory::exported) dedicated.pNext = &exported;
  const vk::MemoryPropertyFlags required =
      kind == Memory::host ? Flag::eHostVisible | Flag::eHostCoherent : vk::MemoryPropertyFlags{};
  const auto preferred = required | (kind == Memory::host ? Flag::eHostCached : Flag::eDeviceLocal);
  for (const auto wanted : {preferred, required}) {
    for (std::uint32_t type = 0; type < types.memoryTypeCount; ++type) {
      if (!(needs.memoryTypeBits >> type & 1)) continue;
      if ((types.memoryTypes[type].propertyFlags & wanted) != wanted) continue;
      return {context.device.allocateMemory(
                  {.pNext = &dedicated, .allocationSize = needs.size, .memoryTypeIndex = type}),
              needs.size};
    }
  }
  throw Error("the Vulkan device has no suitable memory");
}

}  // namespace

void add_environment_drivers() {
  const auto folder = environment_prefix() / "share/vulkan";
  add_to_search_path("VK_ADD_DRIVER_FILES", folder / "icd.d/lvp_icd.x86_64.json");
  add_to_search_path("VK_ADD_LAYER_PATH", folder / "explicit_layer.d");
}

const cuda::DeviceInfo* paired_device(const GpuInfo& gpu, const cuda::DeviceList& list) {
  const auto found = std::ranges::find(list.devices, gpu.uuid, &cuda::DeviceInfo::uuid);
  return found == list.devices.end() ? nullptr : &*found;
}

bool can_share(const GpuInfo& gpu, const cuda::DeviceList& list, std::optional<int> ordinal) {
  const cuda::DeviceInfo* pair = paired_device(gpu, list);
  return pair && (!ordinal || pair->ordinal == ordinal);
}

int nearest_device(const GpuInfo& gpu, const cuda::DeviceList& list) {
  if (const cuda::DeviceInfo* pair = paired_device(gpu, list)) return pair->ordinal;
  return list.devices.empty() ? 0 : list.devices.front().ordinal;
}

std::string why_staging(const GpuInfo& gpu, const cuda::DeviceList& list, int ordinal) {
  if (ordinal < 0) return "results are computed on the CPU";
  if (!can_share(gpu, list, ordinal)) {
    return fmt::format("Vulkan draws on {}, which is not the CUDA device", gpu.name);
  }
  return gpu.exports ? "" : "the Vulkan driver cannot export memory and semaphores";
}

Gpu::Gpu(GpuOptions options) try : context_(std::make_unique<Context>()) {
  context_->options = std::move(options);
  open_instance(*context_);
  open_first_that_works(*context_);
} catch (const vk::SystemError& error) {
  throw Error(fmt::format("Vulkan did not start: {}", error.what()),
              "install your GPU's Vulkan driver, or Mesa's lavapipe");
}

Gpu::~Gpu() = default;

const std::vector<GpuInfo>& Gpu::devices() const { return context_->devices; }

const std::vector<std::string>& Gpu::failures() const { return context_->failures; }

void wait_until_idle(Context& context) {
  const std::scoped_lock lock(context.queue_mutex);
  vkQueueWaitIdle(*context.queue);
}

Buffer::Buffer(const Context& context, vk::DeviceSize bytes, Memory kind) {
  const vk::ExternalMemoryBufferCreateInfo external{.handleTypes = opaque_fd};
  buffer = context.device.createBuffer(
      {.pNext = kind == Memory::exported ? &external : nullptr,
       .size = bytes,
       .usage = vk::BufferUsageFlagBits::eTransferSrc | vk::BufferUsageFlagBits::eTransferDst});
  Allocation::operator=(
      allocate(context, buffer.getMemoryRequirements(), kind, {.buffer = *buffer}));
  buffer.bindMemory(*memory, 0);
  if (kind == Memory::host) mapped = static_cast<char*>(memory.mapMemory(0, vk::WholeSize));
}

Image::Image(const Context& context, vk::Extent2D extent, vk::Format format,
             vk::ImageUsageFlags usage, Memory kind)
    : extent(extent) {
  const vk::ExternalMemoryImageCreateInfo external{.handleTypes = opaque_fd};
  image = context.device.createImage({.pNext = kind == Memory::exported ? &external : nullptr,
                                      .imageType = vk::ImageType::e2D,
                                      .format = format,
                                      .extent = {extent.width, extent.height, 1},
                                      .mipLevels = 1,
                                      .arrayLayers = 1,
                                      .usage = usage | vk::ImageUsageFlagBits::eTransferSrc |
                                               vk::ImageUsageFlagBits::eTransferDst});
  Allocation::operator=(allocate(context, image.getMemoryRequirements(), kind, {.image = *image}));
  image.bindMemory(*memory, 0);
  view = make_view(context, *image, format);
}

vk::raii::ImageView make_view(const Context& context, vk::Image image, vk::Format format) {
  return context.device.createImageView({.image = image,
                                         .viewType = vk::ImageViewType::e2D,
                                         .format = format,
                                         .subresourceRange = whole_image});
}

Commands::Commands(Context& context)
    : context_(context),
      pool_(context.device.createCommandPool({.queueFamilyIndex = context.family})),
      buffer_(std::move(
          context.device.allocateCommandBuffers({.commandPool = *pool_, .commandBufferCount = 1})
              .front())),
      fence_(context.device.createFence({})) {}

void Commands::begin() {
  pool_.reset();
  waits_.clear();
  signals_.clear();
  buffer_.begin({.flags = vk::CommandBufferUsageFlagBits::eOneTimeSubmit});
}

void Commands::barrier() const {
  auto all = full_barrier<vk::MemoryBarrier2>();
  all.dstStageMask |= vk::PipelineStageFlagBits2::eHost;
  buffer_.pipelineBarrier2({.memoryBarrierCount = 1, .pMemoryBarriers = &all});
}

void Commands::transition(vk::Image image, vk::ImageLayout from, vk::ImageLayout to) const {
  auto change = full_barrier<vk::ImageMemoryBarrier2>();
  change.oldLayout = from;
  change.newLayout = to;
  change.image = image;
  change.subresourceRange = whole_image;
  buffer_.pipelineBarrier2({.imageMemoryBarrierCount = 1, .pImageMemoryBarriers = &change});
}

void Commands::transfer(vk::Image image, vk::Buffer buffer, std::uint32_t from,
                        std::uint32_t to) const {
  auto texels = full_barrier<vk::ImageMemoryBarrier2>();
  auto values = full_barrier<vk::BufferMemoryBarrier2>();
  texels.srcQueueFamilyIndex = values.srcQueueFamilyIndex = from;
  texels.dstQueueFamilyIndex = values.dstQueueFamilyIndex = to;
  texels.oldLayout = texels.newLayout = vk::ImageLayout::eGeneral;
  texels.image = image;
  texels.subresourceRange = whole_image;
  values.buffer = buffer;
  values.size = vk::WholeSize;
  buffer_.pipelineBarrier2({.bufferMemoryBarrierCount = buffer ? 1U : 0U,
                            .pBufferMemoryBarriers = &values,
                            .imageMemoryBarrierCount = 1,
                            .pImageMemoryBarriers = &texels});
}

void Commands::wait_for(vk::Semaphore semaphore, std::uint64_t value) {
  waits_.push_back({.semaphore = semaphore, .value = value, .stageMask = all_commands});
}

void Commands::signal(vk::Semaphore semaphore, std::uint64_t value) {
  signals_.push_back({.semaphore = semaphore, .value = value, .stageMask = all_commands});
}

void Commands::submit() {
  buffer_.end();
  context_.device.resetFences(*fence_);
  const vk::CommandBufferSubmitInfo commands{.commandBuffer = *buffer_};
  const std::scoped_lock lock(context_.queue_mutex);
  context_.queue.submit2(
      vk::SubmitInfo2{.waitSemaphoreInfoCount = static_cast<std::uint32_t>(waits_.size()),
                      .pWaitSemaphoreInfos = waits_.data(),
                      .commandBufferInfoCount = 1,
                      .pCommandBufferInfos = &commands,
                      .signalSemaphoreInfoCount = static_cast<std::uint32_t>(signals_.size()),
                      .pSignalSemaphoreInfos = signals_.data()},
      *fence_);
}

void Commands::finish() const {
  constexpr std::uint64_t two_minutes = 120'000'000'000;
  if (context_.device.waitForFences(*fence_, true, two_minutes) != vk::Result::eSuccess) {
    throw Error("the Vulkan device has stopped answering");
  }
}

}  // namespace texelscope::rendering
