// Other libraries' arrays as tensors, and back, with no copy.
#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>

#include "engine/core/tensor.h"

struct CUstream_st;

namespace texelscope::python {

namespace nb = nanobind;

struct Array {
  Tensor tensor;
  bool bfloat16 = false;      // the tensor is uint16, and holds their bits
  std::uintptr_t stream = 0;  // on which a result is being written
};

/// Python passes streams around as numbers.
inline CUstream_st* as_stream(std::uintptr_t number) {
  return reinterpret_cast<CUstream_st*>(number);
}

void bind_arrays(nb::module_& module);

}  // namespace texelscope::python
