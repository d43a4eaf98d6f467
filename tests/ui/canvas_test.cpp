// Looking at a result: the canvas, inspecting and comparing.
#include <random>

#include "engine/cuda/memory.h"
#include "tests/support/gpu.h"
#include "tests/ui/user.h"

namespace texelscope::test {
namespace {

using testing::Not;

TEST(Canvas, ZoomsAboutThePointerPansAndFits) {
  User user("size(200, 100)\nout = vec(x, y, 0) / 255");
  const ImVec2 spot = user.pixel(150, 20);
  user.move(spot);
  user.scroll(6);
  EXPECT_THAT(user.screen(), Shows("x 150  y 20"));
  EXPECT_THAT(user.colour(spot), IsColour(150, 20, 0));
  user.drag(spot, spot + ImVec2(-160, 96));
  EXPECT_THAT(user.colour(spot + ImVec2(-160, 96)), IsColour(150, 20, 0));
  EXPECT_FALSE(user.view().picked);
  user.click("1:1");
  EXPECT_EQ(user.find("Picture", {1, 1}).x - user.find("Picture", {0, 0}).x, 200);
  user.press(ImGuiKey_F);
  EXPECT_EQ(user.pixel(150, 20).x, spot.x);
}

TEST(Canvas, ZoomedOutItAveragesAndStillShowsALoneNaN) {
  User user("size(2300, 1100)\nout = where((x == 1501) & (y == 700), nan, (x + y) % 2)");
  for (const int x : {100, 777, 2001}) EXPECT_NEAR(user.colour_of(x, 300)[0], 128, 14);
  int marked = 0;
  for (int i = 0; i < 9; ++i) {
    const auto [row, column] = std::div(i, 3);
    marked += user.colour(user.pixel(1501, 700) + ImVec2(column - 1, row - 1)) == Rgb{255, 0, 255};
  }
  EXPECT_GT(marked, 0);
  user.click("1 NaN");
  EXPECT_THAT(user.screen(), Shows("x 1501  y 700"));
  EXPECT_THAT(user.screen(), Shows("nan"));
}

TEST(Canvas, ShowsExactValuesThatNoFloatCouldHold) {
  User user("size(4, 3)\nout = int64(x + 4 * y) + 9007199254740992");
  user.move(user.pixel(1, 2));
  EXPECT_THAT(user.screen(), Shows("x 1  y 2|9007199254741001"));
  user.scroll(3);
  user.move({0, 0});
  EXPECT_THAT(user.screen(), Shows("9007199254741001"));
}

TEST(Canvas, DrawsAGridBetweenPixelsOnlyWhenZoomedIn) {
  User user("size(20, 20)\nout = 0 * x * y");
  const auto brightest_between_two_pixels = [&] {
    const ImVec2 edge = user.pixel(9.5, 9);
    return std::max(
        {user.colour(edge - ImVec2(1, 0)), user.colour(edge), user.colour(edge + ImVec2(1, 0))})[0];
  };
  EXPECT_GT(brightest_between_two_pixels(), 20);
  user.press(ImGuiKey_Minus);
  EXPECT_EQ(brightest_between_two_pixels(), 0);
}

TEST(Canvas, IsolatesExposesEncodesAndMapsValues) {
  User user("size(64, 64)\nout = vec(0.2, 0.1 + 0.2 * floor(x / 32), 0 * y)");
  user.click("R");
  EXPECT_THAT(user.colour_of(5, 5), IsColour(51, 51, 51));
  user.press(ImGuiKey_E);
  user.press(ImGuiKey_E);
  EXPECT_THAT(user.colour_of(5, 5), IsColour(102, 102, 102));
  user.click("sRGB");
  EXPECT_THAT(user.colour_of(5, 5), IsColour(170, 170, 170));
  user.click("Exposure");
  user.type("0\n");
  user.press(ImGuiKey_G);
  user.click("Auto");
  user.choose("Colour map", "Viridis");
  EXPECT_THAT(user.colour_of(5, 5), IsColour(0x44, 0x01, 0x54));
  EXPECT_THAT(user.colour_of(50, 5), IsColour(0xFD, 0xE7, 0x25));
  EXPECT_THAT(user.screen(), Shows("legend 0.1 to 0.3"));
}

TEST(Canvas, PutsACheckerboardUnderAlphaAndMarksInfinities) {
  User user("size(64, 64)\nout = vec(where(y < 8, (x - 31.5) * inf, 1), 1, 1, y < 32)");
  EXPECT_THAT(user.colour_of(2, 2), IsColour(0, 255, 255));
  EXPECT_THAT(user.colour_of(60, 2), IsColour(255, 255, 0));
  const ImVec2 clear = user.pixel(10, 50);
  EXPECT_THAT((std::array{user.colour(clear)[0], user.colour(clear + ImVec2(8, 0))[0]}),
              testing::UnorderedElementsAre(64, 96));
  user.choose("View", "Checkerboard under alpha");
  user.press(ImGuiKey_N);
  EXPECT_THAT(user.colour(clear), IsColour(255, 255, 255));
  EXPECT_THAT(user.colour_of(60, 2), IsColour(255, 255, 255));
}

TEST(Canvas, ShowsTablesPlotsAndSlices) {
  User user("out = float64(1) / 3");
  EXPECT_THAT(user.screen(), Shows("0.3333333333333333"));
  user.rewrite("out = arange(6).reshape(2, 3) * 111");
  EXPECT_THAT(user.screen(), Shows("1|333|444|555"));
  user.photograph("table");
  user.rewrite("out = sin(arange(500) / 30)");
  EXPECT_THAT(user.screen(), Shows("Line plot"));
  user.photograph("plot");
  user.rewrite("out = zeros((0, 3))");
  EXPECT_THAT(user.screen(), Shows("No elements."));
  user.rewrite("out = arange(5).reshape(5, 1, 1) / 5 + zeros((5, 20, 20))");
  EXPECT_THAT(user.colour_of(3, 3), IsColour(0, 0, 0));
  user.click(user.find("Slice axis 0", {0.95F, 0.5F}));
  EXPECT_THAT(user.colour_of(3, 3), IsColour(204, 204, 204));
}

TEST(Canvas, LeavesNothingBehindWhenThePictureMovesOrShrinks) {
  User user("size(200, 100)\nout = 1 + 0 * x * y");
  const ImVec2 spot = user.pixel(20, 20);
  EXPECT_THAT(user.colour(spot), IsColour(255, 255, 255));
  user.drag(user.pixel(100, 50), user.pixel(150, 50));
  EXPECT_THAT(user.colour(spot), IsColour(16, 16, 16));
  user.press(ImGuiKey_F);
  user.rewrite("size(50, 100)\nout = 1 + 0 * x * y");
  EXPECT_THAT(user.colour(spot), IsColour(16, 16, 16));
}

TEST(Canvas, ShowsAResultWiderThanAnyVulkanImageDownToItsPixels) {
  User user("size(70000, 400)\nout = uint8(where(x == 60001, 255, 100) + 0 * y)");
  ASSERT_TRUE(user.session().result().main->coarse);
  EXPECT_THAT(user.colour_of(30000, 200), IsColour(100, 100, 100));
  user.click("Inspect");
  user.click("max Value 255");
  user.move(user.find("Canvas") + ImVec2(0, 20));
  EXPECT_THAT(user.screen(), Shows("x 60001  y 0|255"));
  EXPECT_THAT(user.colour(user.find("Canvas") + ImVec2(30, 30)), IsColour(255, 255, 255));

  const Tensor& profile = user.session().result().main->line_values;
  EXPECT_THAT(user.screen(), Shows("Profile plot"));
  ASSERT_EQ(profile.shape(), (Shape{1, 70000, 1}));
  EXPECT_EQ(profile.at({0, 60000, 0}), 100);
  EXPECT_EQ(profile.at({0, 60001, 0}), 255);
  user.photograph("wide");
  user.click("Column");
  ASSERT_EQ(profile.shape(), (Shape{400, 1, 1}));
  EXPECT_EQ(profile.at({399, 0, 0}), 255);
}

TEST(Inspect, GivesStatisticsAHistogramAndAProfileThroughThePickedPixel) {
  User user("size(40, 30)\nout = vec(x, y, where(x + y == 0, nan, 2))");
  user.click("Inspect");
  for (const char* cell :
       {"max R 39", "mean G 14.5", "std R 11.543", "NaN B 1", "Histogram plot", "Profile plot"}) {
    EXPECT_THAT(user.screen(), Shows(cell));
  }
  user.click(user.pixel(7, 22));
  EXPECT_THAT(user.screen(), Shows("Row 22"));
  user.click("Column");
  EXPECT_THAT(user.screen(), Shows("Column 7"));
}

TEST(Compare, APinnedResultWipesSitsBesideAndSubtracts) {
  User user("size(64, 32)\nout = 0.2 + 0 * x * y");
  user.press(ctrl | ImGuiKey_P);
  EXPECT_THAT(user.screen(), Shows("Identical"));
  user.rewrite("size(64, 32)\nout = 0.2 + 0.4 * (y < 8) + 0 * x");
  EXPECT_THAT(user.colour_of(10, 6), IsColour(153, 153, 153));
  EXPECT_THAT(user.colour_of(45, 6), IsColour(51, 51, 51));
  user.drag(user.find("Wipe handle"), user.pixel(55, 16));
  EXPECT_THAT(user.colour_of(45, 6), IsColour(153, 153, 153));
  // A quarter of the pixels differ by 0.4.
  for (const char* figure : {"Max error 0.4", "RMSE 0.2", "PSNR 13.98 dB"}) {
    EXPECT_THAT(user.screen(), Shows(figure));
  }
  user.click("Side by side");
  const ImVec2 right = user.pixel(10, 6);
  const float half = user.find("Canvas").x - user.find("Canvas", {0, 0}).x;
  EXPECT_THAT(user.colour(right), IsColour(51, 51, 51));
  EXPECT_THAT(user.colour(right - ImVec2(half, 0)), IsColour(153, 153, 153));
  user.click("Difference");
  EXPECT_THAT(user.colour_of(10, 6), IsColour(0xFD, 0xE7, 0x25));
  EXPECT_THAT(user.colour_of(10, 20), IsColour(0x44, 0x01, 0x54));
}

TEST(Compare, HardwareAgainstExactIsOneClickAndOtherSamplersAreTwo) {
  // The texture unit rounds a weight of 0.001 to 0.
  User user("size(16, 16)\nout = sample(float32(x + 0 * y), 0.001 + 0 * x, y)");
  user.click("Compare");
  user.click("Hardware vs exact");
  EXPECT_THAT(user.screen(), Shows("Max error 0.001"));
  user.choose("Another sampler", "filter linear");
  EXPECT_THAT(user.screen(), Shows("Identical"));
  user.click("Stop comparing");
  EXPECT_FALSE(user.session().result().reference);
}

TEST(Compare, AFileIsSubtractedOrItsShapeIsNamed) {
  const Scratch scratch;
  User user("size(16, 16)\nout = 0.25 + 0 * x * y");
  user.click("Compare");
  user.click("A file…");
  user.enter_file(make_file(scratch / "b.png", "size(16, 16)\nuint8(51 + 0 * x * y)"));
  EXPECT_THAT(user.screen(), Shows("Max error 0.05"));
  make_file(scratch / "b.png", "size(9, 16)\nuint8(x + y)");
  user.await("The shapes differ: (16, 16, 1) and (16, 9, 1).");
}

TEST(Compare, TheOtherBackEndAgreesOrSaysWhyItCannot) {
  User user("size(16, 16)\nout = x / 7 + y");
  user.click("Compare");
  const bool gpu = why_no_gpu().empty();
  user.click(gpu ? "The CPU" : "The GPU");
  EXPECT_THAT(user.screen(), HasSubstr(gpu ? "|Identical|" : "CUDA"));
  EXPECT_FALSE(user.session().result().error);
}

TEST(StatusBar, NamesTheDeviceTheSharingPathAndTheTimes) {
  User user("out = u * v");
  EXPECT_THAT(user.screen(), HasSubstr(Engine().device_name()));
  EXPECT_THAT(user.screen(),
              Shows(why_no_gpu().empty() ? "External memory"
                                         : "Staging copy: results are computed on the CPU"));
  EXPECT_THAT(user.screen(), testing::ContainsRegex("compile [0-9.]+ ms.evaluate [0-9.]+ ms"));
}

TEST(StatusBar, SaysWhenAPictureIsInterpretedUntilItsKernelIsCompiled) {
  REQUIRE_GPU();
  Engine(BackendKind::cuda, 0, Kernels::interpreted).evaluate(Program("x"));
  User user("size(8, 8)\nout = 0 * x * y");
  // A kernel that no cache from an earlier run holds.
  std::string zero = "(0 * x * y)";
  for (int i = 0; i < 30; ++i) {
    zero.insert(0, std::random_device()() % 2 ? "(u * " : "(v * ").push_back(')');
  }
  user.session().document().edit("size(8, 8)\nout = 0.2 + " + zero);
  do {
    user.viewer.frame();
  } while (!user.session().up_to_date());
  user.viewer.frame();
  EXPECT_THAT(user.screen(), HasSubstr("|interpreted "));
  EXPECT_THAT(user.colour_of(3, 3), IsColour(51, 51, 51));
  user.viewer.settle();
  EXPECT_THAT(user.screen(), AllOf(HasSubstr("|evaluate "), Not(HasSubstr("|interpreted "))));
  EXPECT_THAT(user.colour_of(3, 3), IsColour(51, 51, 51));
}

TEST(CudaFailure, KeepsTheScriptAndOffersTheCpu) {
  // With a GPU its memory is filled, and the script grows; without one, CUDA does not start.
  User user("size(8, 8)\nout = 0.2 + 0 * x * y");
  std::optional<Tensor> ballast;
  if (why_no_gpu().empty()) {
    const int ordinal = user.session().result().engine->ordinal();
    const cuda::UsingDevice device(ordinal);
    std::size_t free = 0, total = 0;
    ASSERT_EQ(cuda::driver().cuMemGetInfo(&free, &total), CUDA_SUCCESS);
    ballast =
        cuda::allocate(ordinal, {static_cast<std::int64_t>(free) - (256 << 20)}, "", DType::uint8);
    user.rewrite("size(9000, 9000)\nout = 0.2 + 0 * x * y");
  } else {
    user.choose("Run", "On the GPU");
  }
  const std::string script = user.script();
  EXPECT_THAT(user.screen(), testing::ContainsRegex("The GPU cannot run [^|]*CUDA"));
  user.photograph("cuda_failure");
  ballast.reset();
  user.click("Use the CPU");
  EXPECT_THAT(user.screen(), Not(HasSubstr("The GPU cannot run")));
  EXPECT_EQ(user.script(), script);
  EXPECT_THAT(user.colour_of(4, 4), IsColour(51, 51, 51));
}

TEST(Layout, SplittersMoveAndThePictureKeepsMostOfTheRoomAtAnyScale) {
  User user(ui::ViewerOptions{});
  const auto canvas = [&] { return user.find("Canvas", {1, 1}) - user.find("Canvas", {0, 0}); };
  EXPECT_GT(canvas().x * canvas().y, 0.5 * 1280 * 720);
  user.photograph("small");
  const float before = canvas().x;
  user.drag(user.find("Side splitter"), user.find("Side splitter") - ImVec2(100, 0));
  EXPECT_NEAR(canvas().x, before + 100, 3);
  const float editor = user.find("Script", {1, 1}).y;
  user.drag(user.find("Editor splitter"), user.find("Editor splitter") + ImVec2(0, 60));
  EXPECT_NEAR(user.find("Script", {1, 1}).y, editor + 60, 3);

  const float button = user.find("Fit", {1, 1}).y - user.find("Fit", {0, 0}).y;
  user.viewer.resize({2560, 1800});
  user.viewer.settle();
  EXPECT_EQ(user.find("Fit", {1, 1}).y - user.find("Fit", {0, 0}).y, 2 * button);
}

}  // namespace
}  // namespace texelscope::test
