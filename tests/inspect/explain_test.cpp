// Explaining a pixel, on each back end.
#include "engine/inspect/explain.h"

#include <fmt/format.h>

#include <cmath>
#include <random>

#include "tests/inspect/examples.h"
#include "tests/support/backends.h"
#include "tests/support/sanitizers.h"

namespace texelscope::test {
namespace {

using namespace inspect;
using namespace testing;

class Explaining : public OnEachBackend {
 protected:
  static Explanation at(const Program& program, const std::vector<std::int64_t>& pixel) {
    return explain(engine(), program,
                   {{}, program.arguments(), pixel_index(program.variable(), pixel), true});
  }

  // Each step as "text -> summary", with a dash for each level of depth.
  static std::vector<std::string> steps(const std::string& script,
                                        const std::vector<std::int64_t>& pixel) {
    std::vector<std::string> lines;
    for (const Step& step : at(Program(script), pixel).steps) {
      lines.push_back(
          fmt::format("{}{} -> {}{}", std::string(step.depth, '-'), step.title(), step.summary(),
                      step.role == Role::feeds ? "" : fmt::format(" ({})", remark_on(step.role))));
    }
    return lines;
  }
};
RUN_ON_EACH_BACKEND(Explaining);

TEST_P(Explaining, GivesEverySubExpressionBesideItsText) {
  EXPECT_THAT(steps("size(8, 6)\nk = param(3, 0, 9)\nd = x - width / 2\nout = k * d + y", {1, 5}),
              ElementsAre("k = param(3, 0, 9) -> 3.0", "d = x - width / 2 -> -3.0", "-x -> 1.0",
                          "-width / 2 -> 4.0", "--width -> 8", "out = k * d + y -> -4.0",
                          "-k * d -> -9.0", "--k -> 3.0", "--d -> -3.0", "-y -> 5.0"));
}

TEST_P(Explaining, ReadsEachUseOfAValueWhereThatUseReadsIt) {
  EXPECT_THAT(steps("size(40, 6)\na = x + 100 * y\nout = a[:, ::-1] - a + max(a)", {1, 2}),
              IsSupersetOf({"a = x + 100 * y -> 201.0 at [2, 1, 0]; 238.0 at [2, 38, 0]",
                            "--a[:, ::-1] -> 238.0", "---a -> 238.0 at [2, 38, 0]", "--a -> 201.0",
                            "-max(a) -> 539.0", "--a -> the whole array, float32 (6, 40, 1)"}));
  EXPECT_THAT(steps("size(40, 6)\nsquares = arange(50)**2\nout = squares[int32(x + y)]", {4, 3}),
              Contains("-squares -> 49 at [7]"));
  EXPECT_THAT(steps("size(40, 6)\na = x + y\na[2:4, 10:] = -x[:, :30]\nout = a", {12, 3}),
              IsSupersetOf({"a -> -2.0", "out = a -> -2.0"}));
  EXPECT_THAT(steps("a = arange(60) * 2\nout = a.reshape(6, 10).T", {4, 7}),
              Contains("a = arange(60) * 2 -> 94 at [47]"));
}

TEST_P(Explaining, SaysWhatDoesNotFeedThePixel) {
  EXPECT_THAT(
      steps("size(8, 6)\nspare = x * 10\nleft = x + 1\nout = where(x < 4, left, y * 2)", {6, 2}),
      IsSupersetOf({"spare = x * 10 -> 60.0 (does not feed the result)",
                    "left = x + 1 -> 7.0 (not chosen at this pixel)", "-y * 2 -> 4.0"}));
}

TEST_P(Explaining, ListsTapsBeforeAndAfterTheAddressMode) {
  const auto explanation =
      at(Program("size(8, 6)\nt = float32(arange(12).reshape(3, 4))\n"
                 "out = sample(t, x - 0.75, y + 0.5, address=('wrap', 'border'), border=100)"),
         {0, 2});
  const SampleReading& sample = explanation.samples.at(0);
  EXPECT_THAT(sample.coordinate, ElementsAre(-0.75, 2.5));
  EXPECT_THAT(sample.table(), ElementsAre(ElementsAre("tap", "texel", "weight", "value"),
                                          ElementsAre("(-1, 2)", "(3, 2)", "0.375", "11"),
                                          ElementsAre("(0, 2)", "(0, 2)", "0.125", "8"),
                                          ElementsAre("(-1, 3)", "border", "0.375", "100"),
                                          ElementsAre("(0, 3)", "border", "0.125", "100"),
                                          ElementsAre("sum", "", "1", "55.125"),
                                          ElementsAre("result", "", "", "55.125")));
  EXPECT_EQ(explanation.steps[0].summary(), "8.0 at [2, 0]; 11.0 at [2, 3]");
  const auto& [texels, first, step] = sample.patch;
  EXPECT_EQ(texels.at({2 - first[1], -1 - first[0], 0}), 11);
  EXPECT_EQ(texels.at({3 - first[1], -first[0], 0}), 100);
}

TEST_P(Explaining, HasTapsThatSumToTheEvaluatorsPixelForEverySampler) {
  std::mt19937 random(3);
  const std::pair<const char*, double> samplers[] = {
      {"filter='nearest', address='mirror_once'", 0},
      {"filter='cubic', cubic_a=-0.8, address='reflect101'", 1e-6},
      {"filter='lanczos3', address='border', border=(0.1, 0.2, 0.3)", 1e-6},
      {"filter='mitchell', coords='texel'", 1e-6},
      {"like='cuda', address='wrap'", 2e-5},
      {"like='opencv', address='mirror'", 0.51 / 255},
      {"like='cvcuda'", 0.51 / 255},
      {"like='torch', filter='cubic', address='border'", 1e-6},
      {"like='scipy', filter='cubic'", 0.51 / 255},
      {"antialias=True", 1e-5}};
  for (const auto& [options, tolerance] : samplers) {
    SCOPED_TRACE(options);
    const Program program(
        fmt::format("size(9, 7)\nimg = load('assets/charts/tile.png').rgb * 1\nraw = "
                    "load('assets/charts/tile.png').rgb\n"
                    "out = sample({}, 2.3 * x - 0.4 * y - 4.1, 2.7 * y - 3.3, {})",
                    std::string_view(options).contains("like") ? "raw" : "img", options));
    const Tensor whole = engine().evaluate(program).to_host();
    for (int i = 0; i < (sanitized ? 1 : 4); ++i) {
      const auto x = static_cast<std::int64_t>(random() % 9),
                 y = static_cast<std::int64_t>(random() % 7);
      const auto explanation = at(program, {x, y});
      for (int c = 0; c < 3; ++c) {
        double sum = 0;
        for (const Tap& tap : explanation.samples.at(0).taps) sum += tap.weight * tap.value.at(c);
        if (tolerance > 1e-3) sum = std::clamp(sum, 0.0, 1.0);  // these give 8 bits
        EXPECT_EQ(explanation.pixel.values.at(c), whole.at({y, x, c}));
        EXPECT_NEAR(sum, whole.at({y, x, c}), tolerance) << x << ", " << y;
      }
    }
  }
}

TEST_P(Explaining, HasEveryExamplesPixelBitForBit) {
  for (const auto& file : example_files()) {
    SCOPED_TRACE(file);
    const Program program = example(file);
    const Shape shape = program.variable().shape;
    if (shape.size() != 3) continue;
    const auto x = shape[1] * 4 / 5, y = shape[0] / 7;
    const Tensor row = engine().prepare(program, {{.window = {{y, 1}}}}).run()[0];
    const auto explanation = at(program, {x, y});
    for (int c = 0; c < shape[2]; ++c)
      EXPECT_EQ(explanation.pixel.texts.at(c), row.text_at({0, x, c}));
    EXPECT_EQ(explanation.samples.empty(), program.samples().empty());
    for (const auto& sample : explanation.samples)
      EXPECT_THAT(sample.sum, Pointwise(DoubleNear(1e-4), sample.result.values));
  }
}

TEST_P(Explaining, GivesEachChannelItsOwnTapsWhenItHasItsOwnCoordinates) {
  const auto samples = at(Program("img = load('assets/charts/tile.png').rgb\nsample(img, x + (0, "
                                  "1, 2), y, filter='nearest')"),
                          {2, 3})
                           .samples;
  ASSERT_EQ(samples.size(), 3);
  EXPECT_THAT(samples[2].taps.at(0).texel, ElementsAre(4, 3));
}

TEST_P(Explaining, ReadsNoTexelAtANanAndTheEdgeAtInfinity) {
  const Program program("sample(float32([5, 6, 7]), array([nan, inf]))");
  EXPECT_THAT(at(program, {0}).samples.at(0).taps, IsEmpty());
  EXPECT_THAT(at(program, {1}).samples.at(0).sum, ElementsAre(7));
}

TEST_P(Explaining, KeepsTheEndsOfALongLoop) {
  const auto explanation =
      at(Program("size(8, 6)\na = x\nfor i in range(400):\n  a = a + y\nout = a"), {3, 2});
  EXPECT_EQ(explanation.pixel.text(), "803.0");
  EXPECT_EQ(explanation.steps.back().summary(), "803.0");
  EXPECT_THAT(explanation.notes, ElementsAre(HasSubstr("are left out")));
}

TEST(APixelOutsideTheResult, IsAnErrorThatGivesTheRanges) {
  const Variable result = Program("size(8, 6)\nx + y").variable();
  EXPECT_THAT([&] { pixel_index(result, {2, 6}); },
              ThrowsMessage<Error>(HasSubstr("0 to 7 and 0 to 5")));
  EXPECT_THAT(pixel_index(Program("zeros((2, 3, 9, 8))").variable(), {7, 8, 1, 2}),
              ElementsAre(1, 2, 8, 7));
}

}  // namespace
}  // namespace texelscope::test
