// The CUDA devices that can run our kernels.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace texelscope::cuda {

struct DeviceInfo {
  int ordinal = 0;
  std::string name;
  std::string architecture;  // "sm_90"
  std::string target;        // what to compile for: the same, unless it is newer than NVRTC
  std::array<std::uint8_t, 16> uuid{};
  std::size_t memory = 0;
  int multiprocessors = 0;
};

struct DeviceList {
  std::vector<DeviceInfo> devices;  // those that are too old are left out, so go by `ordinal`
  std::string why_none;             // a sentence, when there are none

  /// Throws DeviceError if it is not among them.
  const DeviceInfo& with_ordinal(int ordinal) const;
};

/// Starts the driver, if there is one, and then needs NVRTC too. Never throws.
DeviceList list_devices();

}  // namespace texelscope::cuda
