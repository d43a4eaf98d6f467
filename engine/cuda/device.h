// CUDA devices, and errors from the runtime.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace texelscope::cuda {

struct DeviceInfo {
  int ordinal = 0;
  std::string name;
  std::string architecture;  // "sm_90"
  std::array<std::uint8_t, 16> uuid{};
  std::size_t memory = 0;
  int multiprocessors = 0;
};

struct DeviceList {
  std::vector<DeviceInfo> devices;
  std::string why_none;  // a sentence, when there are none
};

/// Starts the driver, if there is one. Never throws.
DeviceList list_devices();

/// Throws DeviceError, saying what failed while `doing` ("allocating 3 GiB").
void check(cudaError_t status, std::string_view doing);

}  // namespace texelscope::cuda
