// Sharing tensors with other libraries, on the host or a CUDA device, with no copy.
#pragma once

#include "../core/tensor.h"

struct DLManagedTensorVersioned;  // from <dlpack/dlpack.h>

namespace texelscope {

/// The caller, or the library that it hands this to, must call the deleter.
DLManagedTensorVersioned* to_dlpack(const Tensor& tensor);

/// Takes ownership, unless it throws Error: for a device, type or version that we lack.
/// Any work that writes the memory must have finished.
Tensor from_dlpack(DLManagedTensorVersioned* managed, Layout layout = {});

}  // namespace texelscope
