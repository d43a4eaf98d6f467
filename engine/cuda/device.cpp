// Asking the driver what it has, and turning its errors into sentences.
#include "engine/cuda/device.h"

#include <fmt/format.h>

#include <cstring>

#include "engine/core/diagnostic.h"

namespace texelscope::cuda {
namespace {

constexpr int oldest_architecture = 75;  // that CUDA 13 compiles for

std::string explain_absence(cudaError_t status) {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) return "no NVIDIA driver is installed";
  if (status == cudaErrorInsufficientDriver) {
    return fmt::format("the NVIDIA driver supports CUDA {}.{}, and {}.0 is needed", driver / 1000,
                       driver % 1000 / 10, CUDART_VERSION / 1000);
  }
  return cudaGetErrorString(status == cudaSuccess ? cudaErrorNoDevice : status);
}

}  // namespace

DeviceList list_devices() {
  DeviceList list;
  int count = 0;
  if (const auto status = cudaGetDeviceCount(&count); status != cudaSuccess || count == 0) {
    list.why_none = explain_absence(status);
    return list;
  }
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    cudaDeviceProp properties{};
    const auto status = cudaGetDeviceProperties(&properties, ordinal);
    const int architecture = properties.major * 10 + properties.minor;
    if (status != cudaSuccess || architecture < oldest_architecture) {
      list.why_none = status != cudaSuccess ? cudaGetErrorString(status)
                                            : fmt::format("{} is older than sm_{}", properties.name,
                                                          oldest_architecture);
      continue;
    }
    DeviceInfo& device =
        list.devices.emplace_back(ordinal, properties.name, fmt::format("sm_{}", architecture));
    std::memcpy(device.uuid.data(), &properties.uuid, device.uuid.size());
    device.memory = properties.totalGlobalMem;
    device.multiprocessors = properties.multiProcessorCount;
  }
  if (!list.devices.empty()) list.why_none.clear();
  return list;
}

void check(cudaError_t status, std::string_view doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // so that a later call does not report it again
  throw DeviceError(fmt::format("CUDA failed while {}: {}", doing, cudaGetErrorString(status)),
                    status == cudaErrorMemoryAllocation
                        ? "use a smaller size, or the CPU back end"
                        : "the CPU back end can run the same script");
}

}  // namespace texelscope::cuda
