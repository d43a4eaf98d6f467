// Kernels loaded into the driver.
#pragma once

#include <string>

#include "engine/cuda/driver.h"

namespace texelscope::cuda {

class Module {
 public:
  /// A cubin or PTX, on the device in use. Throws DeviceError.
  explicit Module(const std::string& code);
  /// An `extern "C"` kernel. It lives as long as this module.
  CUfunction kernel(const std::string& name) const;

 private:
  Owned<CUmodule> module_;
};

}  // namespace texelscope::cuda
