// A Vulkan driver that is lavapipe, but calls itself a discrete GPU and has the fault that $FAULT
// names. Real drivers have these faults only on particular machines.
#include <dlfcn.h>
#include <unistd.h>
#include <vulkan/vk_icd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace {

template <class Function>
Function from_lavapipe(const char* name) {
  return reinterpret_cast<Function>(dlsym(dlopen(LAVAPIPE, RTLD_NOW), name));
}

bool has_fault(std::string_view name) { return std::getenv("FAULT") == name; }

PFN_vkGetDeviceProcAddr real_device_function;
PFN_vkGetPhysicalDeviceProperties2 real_properties;
PFN_vkCreateSwapchainKHR real_swapchain;
PFN_vkQueuePresentKHR real_present;
PFN_vkCreateGraphicsPipelines real_pipelines;
bool presented, fifo;
int rebuilds;

void properties(VkPhysicalDevice device, VkPhysicalDeviceProperties2* out) {
  real_properties(device, out);
  out->properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  std::snprintf(out->properties.deviceName, VK_MAX_PHYSICAL_DEVICE_NAME_SIZE, "Faulty GPU");
}

VkResult swapchain(VkDevice device, const VkSwapchainCreateInfoKHR* info,
                   const VkAllocationCallbacks* allocator, VkSwapchainKHR* out) {
  if (has_fault("no-swapchain") || (presented && has_fault("no-resize")) ||
      (presented && has_fault("flaky-resize") && ++rebuilds % 4 != 0)) {
    return VK_ERROR_INITIALIZATION_FAILED;
  }
  fifo = info->presentMode == VK_PRESENT_MODE_FIFO_KHR;
  return real_swapchain(device, info, allocator, out);
}

VkResult present(VkQueue queue, const VkPresentInfoKHR* info) {
  if (fifo && has_fault("hidden")) pause();  // as Wayland does, until the window is seen
  presented = true;
  return real_present(queue, info);
}

VkResult pipelines(VkDevice device, VkPipelineCache cache, std::uint32_t count,
                   const VkGraphicsPipelineCreateInfo* infos,
                   const VkAllocationCallbacks* allocator, VkPipeline* out) {
  if (has_fault("no-memory")) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  return real_pipelines(device, cache, count, infos, allocator, out);
}

PFN_vkVoidFunction device_function(VkDevice device, const char* name);

/// Ours in place of `found`, if there is one of that name.
PFN_vkVoidFunction intercept(std::string_view name, PFN_vkVoidFunction found) {
  const auto swap = [&]<class Function>(Function& real, Function ours) {
    real = reinterpret_cast<Function>(found);
    return reinterpret_cast<PFN_vkVoidFunction>(ours);
  };
  if (!found) return nullptr;
  if (name == "vkGetDeviceProcAddr") return swap(real_device_function, device_function);
  if (name == "vkGetPhysicalDeviceProperties2") return swap(real_properties, properties);
  if (name == "vkCreateSwapchainKHR") return swap(real_swapchain, swapchain);
  if (name == "vkQueuePresentKHR") return swap(real_present, present);
  if (name == "vkCreateGraphicsPipelines") return swap(real_pipelines, pipelines);
  return found;
}

PFN_vkVoidFunction device_function(VkDevice device, const char* name) {
  return intercept(name, real_device_function(device, name));
}

}  // namespace

extern "C" VkResult vk_icdNegotiateLoaderICDInterfaceVersion(std::uint32_t* version) {
  return from_lavapipe<PFN_vk_icdNegotiateLoaderICDInterfaceVersion>(__func__)(version);
}

extern "C" PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char* name) {
  return intercept(name, from_lavapipe<PFN_vk_icdGetInstanceProcAddr>(__func__)(instance, name));
}
