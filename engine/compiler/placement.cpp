// Tensors that the same kernels can serve have equal placements.
#include "engine/compiler/placement.h"

#include <numeric>

namespace texelscope::compiler {

Placement placement_of(const Tensor& tensor) {
  Placement placement;
  if (tensor.size() == 0) return placement;
  const auto lowest = reinterpret_cast<std::uintptr_t>(tensor.data()) + tensor.reach().first;
  placement.alignment = static_cast<int>(std::gcd<std::uintptr_t>(lowest, widest_access));
  if (tensor.is_dense()) return placement;
  for (int axis = 0; axis < tensor.rank(); ++axis)
    placement.strides.push_back(tensor.shape()[axis] > 1 ? tensor.strides()[axis] : 0);
  return placement;
}

}  // namespace texelscope::compiler
