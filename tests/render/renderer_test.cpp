// Whole frames, drawn off screen.
#include "app/render/renderer.h"

#include <gmock/gmock.h>
#include <imgui_impl_vulkan.h>

#include "app/ui/theme.h"
#include "tests/render/validated_gpu.h"

namespace texelscope::test {
namespace {

TEST(AFrame, ReachesItsLastPixelAtAFractionalScale) {
  const ui::Interface interface;
  rendering::Renderer renderer(validated_gpu());
  int short_products = 0;
  for (int side = 40; side < 80; ++side) {
    // As GLFW's back end finds the scale, on a display at 125%.
    const int pixels = (side * 5 + 2) / 4;
    const auto length = static_cast<float>(side), scale = static_cast<float>(pixels) / length;
    short_products += static_cast<int>(length * scale) < pixels;
    ImGui::GetIO().DisplaySize = {length, length};
    ImGui::GetIO().DisplayFramebufferScale = {scale, scale};
    ImGui_ImplVulkan_NewFrame();
    ImGui::NewFrame();
    ImGui::GetForegroundDrawList()->AddRectFilled({0, 0}, {length, length}, IM_COL32(7, 0, 0, 255));
    ImGui::Render();
    ASSERT_TRUE(renderer.draw({}, *ImGui::GetDrawData()));
    const Tensor frame = renderer.pixels();
    ASSERT_THAT(frame.shape(), testing::ElementsAre(pixels, pixels, 4));
    EXPECT_EQ(frame.at({pixels - 1, pixels - 1, 0}), 7) << side;
  }
  EXPECT_GT(short_products, 0);
}

}  // namespace
}  // namespace texelscope::test
