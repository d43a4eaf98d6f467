// Asks once whether there is a GPU.
#include "tests/support/gpu.h"

#include "engine/cuda/device.h"

namespace texelscope::test {

const std::string& why_no_gpu() {
  static const std::string reason = cuda::list_devices().why_none;
  return reason;
}

}  // namespace texelscope::test
