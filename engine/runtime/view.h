// Tensors over memory that is the caller's, or over none.
#pragma once

#include "../core/tensor.h"

namespace texelscope {

/// `first` is the first element's address. The strides in `needs` may be any numbers of bytes.
Tensor view_of(void* first, Requirements needs, Whereabouts where = {});

/// A description with no elements, which is enough to make a Plan. Reading it throws Error.
Tensor placeholder(Requirements needs);

}  // namespace texelscope
