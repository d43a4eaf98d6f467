// What is compiled for a GPU that NVRTC does not know.
#include "engine/cuda/nvrtc.h"

#include <gmock/gmock.h>

#include "engine/cuda/device.h"
#include "engine/cuda/memory.h"
#include "engine/cuda/module.h"
#include "engine/cuda/stream.h"
#include "tests/support/gpu.h"

namespace texelscope::cuda {
namespace {

constexpr const char* product_and_sum =
    "extern \"C\" __global__ void f(float* p, float a) { *p = a * a - 1.00048828125f; }";

TEST(Targets, AnUnknownGpuGetsItsFamilysMachineCodeOrElsePtx) {
  EXPECT_EQ(target_for(90), "sm_90");
  EXPECT_EQ(target_for(95), "sm_90");
  EXPECT_EQ(target_for(200), "compute_" + architectures().back().substr(3));
  EXPECT_THAT(compile(product_and_sum, {target_for(200)}).cubin, testing::HasSubstr(".entry f("));
}

TEST(Targets, TheDriverRunsPtxWithoutFusingOperations) {
  REQUIRE_GPU();
  const int ordinal = list_devices().devices[0].ordinal;
  const UsingDevice device(ordinal);
  const Module module(compile(product_and_sum, {"compute_75"}).cubin);
  const Tensor result = allocate(ordinal, {}, "", DType::float32);
  void* address = result.data();
  float a = 1 + 0x1p-12F;  // its square's last term, 2^-24, is rounded away unless it is fused
  void* arguments[] = {static_cast<void*>(&address), &a};
  launch(module.kernel("f"), {}, {}, arguments, nullptr);
  EXPECT_EQ(result.at({}), 0);
}

TEST(Devices, AreFoundByOrdinalWhenOthersAreLeftOut) {
  const DeviceList list{{{.ordinal = 1, .name = "second"}}};
  EXPECT_EQ(list.with_ordinal(1).name, "second");
  EXPECT_THAT([&] { list.with_ordinal(0); },
              testing::ThrowsMessage<DeviceError>(testing::HasSubstr("no CUDA device 0")));
}

}  // namespace
}  // namespace texelscope::cuda
