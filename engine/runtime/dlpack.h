// Sharing tensors with other libraries, on the host or a CUDA device, with no copy.
#pragma once

#include "../core/tensor.h"

// From <dlpack/dlpack.h>.
struct DLManagedTensor;
struct DLManagedTensorVersioned;

namespace texelscope {

/// The caller, or the library that it hands this to, must call the deleter.
DLManagedTensorVersioned* to_dlpack(const Tensor& tensor);
/// The same in DLPack's older struct. That cannot say read-only, so such a tensor throws Error.
DLManagedTensor* to_unversioned_dlpack(const Tensor& tensor);

/// Takes ownership, unless it throws Error: for a device, type or version that we lack.
/// Any work that writes the memory must have finished, or come first on the stream that reads it.
Tensor from_dlpack(DLManagedTensorVersioned* managed, Layout layout = {});
Tensor from_dlpack(DLManagedTensor* managed, Layout layout = {});

}  // namespace texelscope
