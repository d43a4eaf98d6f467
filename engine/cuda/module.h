// Kernels loaded into the driver.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <string>
#include <type_traits>

namespace texelscope::cuda {

class Module {
 public:
  /// Throws DeviceError.
  explicit Module(const std::string& cubin);
  /// An `extern "C"` kernel, for cudaLaunchKernel. It lives as long as this module.
  const void* kernel(const std::string& name) const;

 private:
  std::shared_ptr<std::remove_pointer_t<cudaLibrary_t>> library_;
};

}  // namespace texelscope::cuda
