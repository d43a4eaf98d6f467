// One Vulkan device for all tests. Any message from the validation layer fails the running test.
#pragma once

#include "app/render/gpu.h"

namespace texelscope::test {

const rendering::Gpu& validated_gpu();

}  // namespace texelscope::test
