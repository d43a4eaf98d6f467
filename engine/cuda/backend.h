// The CUDA back end.
#pragma once

#include "engine/compiler/backend.h"
#include "engine/core/policy.h"
#include "engine/cuda/device.h"

namespace texelscope::cuda {

/// Throws DeviceError if the device cannot be started.
std::shared_ptr<compiler::Backend> make_backend(const DeviceInfo& device, Kernels policy);

}  // namespace texelscope::cuda
