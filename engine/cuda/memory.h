// Tensors in a CUDA device's memory.
#pragma once

#include "engine/core/tensor.h"

namespace texelscope::cuda {

/// Dense, and not initialised. Throws DeviceError.
Tensor allocate(int ordinal, const Shape& shape, const Layout& layout, DType dtype);

/// Storage over memory that `owner` keeps alive.
std::shared_ptr<Storage> wrap(int ordinal, void* address, std::shared_ptr<void> owner);

/// The device that holds a CUDA tensor.
int ordinal_of(const Tensor& tensor);

/// `tensor` itself if it is already dense and aligned on that device.
Tensor upload(int ordinal, const Tensor& tensor);

}  // namespace texelscope::cuda
