// Statistics and profiles, on the host and on the device.
#include "app/render/summariser.h"

#include <gmock/gmock.h>

#include <cmath>

#include "app/render/lines.h"
#include "engine/runtime/engine.h"
#include "tests/support/gpu.h"

namespace texelscope::test {
namespace {

using document::plane_of;
using document::Summary;

void expect_summary_of_a_ramp(BackendKind backend) {
  // Channel 0 counts 0...n-1; channel 1 is 5 but for two NaNs and an infinity.
  constexpr int width = 512, height = 300;
  constexpr double n = width * height;
  Tensor host({height, width, 2}, "HWC", DType::float64);
  for (int i = 0; i < n; ++i) {
    host.data<double>()[2 * i] = i;
    host.data<double>()[2 * i + 1] = i == 70'001 || i == 140'000 ? NAN : i == 9 ? -INFINITY : 5;
  }
  const Tensor placed = Engine(backend).upload(host);
  const Summary summary = rendering::Summariser()(plane_of(placed));
  const Summary::Channel &ramp = summary.channels[0], &flat = summary.channels[1];
  EXPECT_EQ(ramp.tally.high, n - 1);
  EXPECT_EQ(ramp.tally.high_at, n - 1);
  EXPECT_EQ(ramp.mean(), (n - 1) / 2);
  EXPECT_NEAR(ramp.deviation(), std::sqrt((n * n - 1) / 12), 1e-6);
  EXPECT_THAT(ramp.spread.bins, testing::Each(600));
  EXPECT_EQ(flat.tally.low_at, 0);
  EXPECT_EQ(flat.deviation(), 0);
  EXPECT_THAT((std::array{flat.tally.nans, flat.tally.nan_at, flat.tally.infinities,
                          flat.tally.infinity_at}),
              testing::ElementsAre(2, 70'001, 1, 9));
}

TEST(Summary, OnTheHostAgreesWithTheClosedForms) { expect_summary_of_a_ramp(BackendKind::cpu); }

TEST(Summary, OnTheGpuAgreesWithTheClosedForms) {
  REQUIRE_GPU();
  expect_summary_of_a_ramp(BackendKind::cuda);
}

void expect_lines_of_a_grid(BackendKind backend) {
  const Tensor grid =
      Engine(backend).evaluate(Program("size(5, 3)\nout = vec(x + 10 * y, -x + 0 * y)"));
  const Tensor row = rendering::read_line(plane_of(grid), {.is_row = true, .index = 2});
  const Tensor column = rendering::read_line(plane_of(grid), {.is_row = false, .index = 4});
  for (int x = 0; x < 5; ++x) EXPECT_EQ(row.at({0, x, 0}), x + 20);
  for (int y = 0; y < 3; ++y) EXPECT_EQ(column.at({y, 0, 0}), 4 + 10 * y);
  EXPECT_EQ(column.at({2, 0, 1}), -4);
}

TEST(Lines, AreReadFromTheHost) { expect_lines_of_a_grid(BackendKind::cpu); }

TEST(Lines, AreReadFromTheGpu) {
  REQUIRE_GPU();
  expect_lines_of_a_grid(BackendKind::cuda);
}

}  // namespace
}  // namespace texelscope::test
