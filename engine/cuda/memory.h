// Tensors in a CUDA device's memory.
#pragma once

#include <mutex>

#include "engine/core/tensor.h"
#include "engine/cuda/device.h"
#include "engine/cuda/driver.h"

namespace texelscope::cuda {

/// Dense, and not initialised. Freeing it waits for the device. Throws DeviceError.
Tensor allocate(int ordinal, const Shape& shape, const Layout& layout, DType dtype);

/// Storage over memory that `where.owner` keeps alive. Reading it waits for `stream`.
std::shared_ptr<Storage> wrap(void* address, Whereabouts where, CUstream stream = nullptr);

/// `tensor` itself if it is already dense and aligned on that device.
Tensor upload(int ordinal, const Tensor& tensor);

/// Memory that is taken and given back in a stream's order, so that neither waits.
class Pool {
 public:
  explicit Pool(const DeviceInfo& device) : ordinal_(device.ordinal), kept_(device.memory / 8) {}
  /// The stream must outlive the storage. Throws DeviceError.
  std::shared_ptr<Storage> take(std::size_t bytes, CUstream stream);

 private:
  int ordinal_;
  cuuint64_t kept_;  // how much unused memory it holds on to
  std::once_flag made_;
  Owned<CUmemoryPool> pool_;
};

}  // namespace texelscope::cuda
