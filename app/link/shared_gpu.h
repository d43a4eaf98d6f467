// Taking frames from other processes' memory on the viewer's own GPU.
#pragma once

#include "app/link/receive.h"

namespace texelscope::link {

/// Safe to share between threads. CUDA is started for the first frame that is on a GPU.
class SharedGpu {
 public:
  /// `device` gives the CUDA device that the viewer computes on.
  explicit SharedGpu(std::function<int()> device);
  ~SharedGpu();

  /// For one connection, which this outlives.
  std::unique_ptr<GpuReader> reader();

 private:
  struct Here;
  class Reader;
  /// Null if there is no such device.
  Here* here();

  std::function<int()> device_;
  std::once_flag started_;
  std::unique_ptr<Here> here_;
};

}  // namespace texelscope::link
