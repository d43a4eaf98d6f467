// Asking the driver what it has.
#include "engine/cuda/device.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "engine/core/diagnostic.h"
#include "engine/cuda/driver.h"
#include "engine/cuda/nvrtc.h"

namespace texelscope::cuda {
namespace {

DeviceInfo describe_device(int ordinal) {
  constexpr std::string_view doing = "describing a device";
  const Driver& cuda = driver();
  CUdevice device = 0;
  check(cuda.cuDeviceGet(&device, ordinal), doing);
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    check(cuda.cuDeviceGetAttribute(&value, which, device), doing);
    return value;
  };
  std::array<char, 256> name{};
  check(cuda.cuDeviceGetName(name.data(), name.size() - 1, device), doing);
  const int architecture = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                           attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  if (architecture < oldest_architecture)
    throw DeviceError(fmt::format("{} is older than sm_{}", name.data(), oldest_architecture));

  DeviceInfo info{.ordinal = ordinal,
                  .name = name.data(),
                  .architecture = fmt::format("sm_{}", architecture),
                  .target = target_for(architecture),
                  .multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)};
  CUuuid uuid{};
  check(cuda.cuDeviceGetUuid(&uuid, device), doing);
  std::memcpy(info.uuid.data(), &uuid, info.uuid.size());
  check(cuda.cuDeviceTotalMem(&info.memory, device), doing);
  return info;
}

}  // namespace

const DeviceInfo& DeviceList::with_ordinal(int ordinal) const {
  const auto found = std::ranges::find(devices, ordinal, &DeviceInfo::ordinal);
  if (found != devices.end()) return *found;
  throw DeviceError(devices.empty() ? fmt::format("there is no CUDA device: {}", why_none)
                                    : fmt::format("there is no CUDA device {}", ordinal),
                    "the CPU back end can run the same script");
}

DeviceList list_devices() {
  DeviceList list{.why_none = "the driver lists no device"};
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const Error& error) {
      list.why_none = error.diagnostic().message;
    }
  };
  int count = 0;
  attempt([&] { check(driver().cuDeviceGetCount(&count), "counting devices"); });
  for (int ordinal = 0; ordinal < count; ++ordinal)
    attempt([&] { list.devices.push_back(describe_device(ordinal)); });
  if (!list.devices.empty()) list.why_none.clear();
  return list;
}

}  // namespace texelscope::cuda
