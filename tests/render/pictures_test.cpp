// Handing values to Vulkan and reading them back, by every path that this machine has.
#include "app/render/pictures.h"

#include <gmock/gmock.h>

#include <cstring>

#include "app/document/planes.h"
#include "engine/cuda/nvrtc.h"
#include "engine/runtime/engine.h"
#include "tests/render/validated_gpu.h"
#include "tests/support/gpu.h"

namespace texelscope::test {
namespace {

using rendering::PicturePool;

/// Bytes with no pattern, so that a value read from the wrong place cannot pass.
Tensor noise(const Shape& shape, const Layout& layout, DType dtype) {
  Tensor tensor(shape, layout, dtype);
  std::uint32_t state = 7;
  for (std::size_t i = 0; i < tensor.bytes(); ++i) {
    state = state * 1664525 + 1013904223;
    tensor.data<std::uint8_t>()[i] = state >> (dtype == DType::boolean ? 31 : 24);
  }
  return tensor;
}

void expect_exact_values(const Engine& engine, bool always_stage, bool shared) {
  PicturePool pool(validated_gpu(), always_stage);
  for (int type = 0; type < dtype_count; ++type) {
    for (const std::string layout : {"HWC", "CHW"}) {
      const int channels = type % 4 + 1;
      const bool planar = layout == "CHW";
      const Tensor host = noise(planar ? Shape{channels, 19, 37} : Shape{19, 37, channels}, layout,
                                static_cast<DType>(type));
      const Tensor placed = engine.upload(host);
      const auto picture = pool.make(document::plane_of(placed));
      EXPECT_EQ(picture->why_staged.empty(), shared) << picture->why_staged;
      const Tensor read = picture->values({30, 2, 7, 17});
      for (int at = 0; at < 7 * 17 * channels; ++at) {
        const int c = at % channels, x = at / channels % 7, y = at / channels / 7;
        ASSERT_EQ(read.text_at({y, x, c}),
                  host.text_at(planar ? Shape{c, y + 2, x + 30} : Shape{y + 2, x + 30, c}))
            << name_of(host.dtype()) << ' ' << layout;
      }
    }
  }
}

TEST(Pictures, KeepTheExactValuesOfEveryTypeFromTheHost) {
  expect_exact_values(Engine(BackendKind::cpu), false, false);
}

TEST(Pictures, KeepTheExactValuesOfEveryTypeThroughExternalMemory) {
  REQUIRE_GPU();
  expect_exact_values(Engine(BackendKind::cuda), false, true);
}

TEST(Pictures, KeepTheExactValuesOfEveryTypeStagedFromCuda) {
  REQUIRE_GPU();
  expect_exact_values(Engine(BackendKind::cuda), true, false);
}

TEST(Pictures, ReuseTheMemoryOfThoseThatAreGoneButNeverOfALiveOne) {
  PicturePool pool(validated_gpu());
  Tensor tensor({4, 4}, {}, DType::float32);
  tensor.set({0, 0}, -1);
  const auto kept = pool.make(document::plane_of(tensor));
  for (int i = 0; i < 20; ++i) {
    tensor.set({0, 0}, i);
    EXPECT_EQ(pool.make(document::plane_of(tensor))->values({0, 0, 1, 1}).at({0, 0, 0}), i);
  }
  EXPECT_EQ(kept->values({0, 0, 1, 1}).at({0, 0, 0}), -1);
  EXPECT_EQ(pool.allocations(), 2U);
}

TEST(Sharing, NeedsOneUuidAndADriverThatExports) {
  const cuda::DeviceList list{{{.ordinal = 0, .uuid = {1}}, {.ordinal = 1, .uuid = {2}}}, {}};
  const rendering::GpuInfo second{.name = "B", .uuid = {2}, .exports = true};
  EXPECT_EQ(rendering::paired_device(second, list)->ordinal, 1);
  EXPECT_EQ(rendering::why_staging(second, list, 1), "");
  EXPECT_THAT(rendering::why_staging(second, list, 0), testing::HasSubstr("not the CUDA device"));
  EXPECT_THAT(rendering::why_staging(second, list, -1), testing::HasSubstr("CPU"));
  EXPECT_THAT(rendering::why_staging({.uuid = {2}}, list, 1), testing::HasSubstr("cannot export"));
}

TEST(Sharing, GoesByOrdinalWhenAnUnusableDeviceIsLeftOut) {
  const cuda::DeviceList list{{{.ordinal = 1, .uuid = {1}}, {.ordinal = 3, .uuid = {3}}}, {}};
  EXPECT_EQ(rendering::nearest_device({.uuid = {3}}, list), 3);
  EXPECT_EQ(rendering::nearest_device({.uuid = {9}}, list), 1);
  EXPECT_TRUE(rendering::can_share({.uuid = {3}}, list, {}));
  EXPECT_TRUE(rendering::can_share({.uuid = {3}}, list, 3));
  EXPECT_FALSE(rendering::can_share({.uuid = {3}}, list, 1));
  EXPECT_FALSE(rendering::can_share({.uuid = {9}}, list, {}));
}

TEST(TheViewersKernels, CompileWithoutAGpu) {
  for (const std::string name : {"publish", "summary"}) {
    const auto compiled = cuda::compile("#include \"kernels/" + name + ".h\"\n", {});
    EXPECT_THAT(compiled.cubin,
                testing::HasSubstr(name == "publish" ? ".text.publish" : ".text.tally"));
  }
}

}  // namespace
}  // namespace texelscope::test
