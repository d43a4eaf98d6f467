// What the language adds to NumPy, or does differently.
#include <fmt/format.h>

#include <cmath>

#include "engine/core/files.h"
#include "tests/support/backends.h"
#include "tests/support/sanitizers.h"

namespace texelscope {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

class Language : public test::OnEachBackend {};
RUN_ON_EACH_BACKEND(Language);

// A `python` block in the reference is a script, whose last comments say what it prints.
TEST_P(Language, TheReferencesExamplesGiveWhatItSays) {
  const std::string page = read_file("docs/language.md");
  int examples = 0;
  for (auto at = page.find("```python\n"); at != std::string::npos;
       at = page.find("```python\n", at)) {
    at += 10;
    const std::string script = page.substr(at, page.find("```", at) - at);
    SCOPED_TRACE(script);
    std::string expected;
    for (auto line = script.find("#> "); line != std::string::npos;
         line = script.find("#> ", line + 1)) {
      expected += (expected.empty() ? "" : "\n") +
                  script.substr(line + 3, script.find('\n', line) - line - 3);
    }
    std::string printed;
    try {
      const Tensor result = evaluate(script, {.folder = "assets/examples"});
      printed = fmt::format("{} {}", name_of(result.dtype()), to_string(result.shape()));
      if (expected != printed) printed += "\n" + to_string(result);
    } catch (const Error& error) {
      printed =
          fmt::format("error: {}\nhint: {}", error.diagnostic().message, error.diagnostic().hint);
    }
    EXPECT_EQ(printed, expected);
    ++examples;
  }
  EXPECT_GE(examples, 20);
}

TEST_P(Language, FloatsSaturateToEveryIntegerType) {
  const std::string source = "(float32([nan, inf, -inf, 1e30, -1e30, -1.9, 1.9]))";
  for (const int bits : {8, 16, 32, 64}) {
    const double top = std::ldexp(1, bits - 1);
    EXPECT_THAT(values(fmt::format("int{}{}", bits, source)),
                ElementsAre(0, top - 1, -top, top - 1, -top, -1, 1));
    EXPECT_THAT(values(fmt::format("uint{}{}", bits, source)),
                ElementsAre(0, 2 * top - 1, 0, 2 * top - 1, 0, 0, 1));
  }
}

TEST_P(Language, TheLeastIntegerWrapsBeforeItIsWidened) {
  for (const DType type : {DType::int8, DType::int16, DType::int32, DType::int64}) {
    const double least = -std::ldexp(1, 8 * static_cast<int>(size_of(type)) - 1);
    Tensor a({64}, "", type);
    a.set({0}, least);
    EXPECT_THAT(values("float64(stack([abs(a), -a, a // -1, a * -1, maximum(a, -a)], 1))",
                       {.tensors = {{"a", a}}}),
                testing::Contains(least).Times(5))
        << name_of(type);
  }
}

TEST_P(Language, NormalisedIntegersAreExactlyTheirQuotients) {
  for (const auto& [type, top] : {std::pair(DType::uint8, 255), std::pair(DType::uint16, 65535)}) {
    Tensor all({top + 1}, "", type);
    std::vector<double> expected;
    for (int i = 0; i <= top; ++i) {
      all.set({i}, i);
      expected.push_back(static_cast<float>(i) / static_cast<float>(top));
    }
    const ScriptOptions options{.loader = [&](const auto&, int) { return Asset{all, true}; }};
    EXPECT_EQ(values("load('all')", options), expected);
    EXPECT_EQ(
        values(fmt::format("sample(load('all'), arange({}, dtype=float32))", top + 1), options),
        expected);
  }
}

TEST_P(Language, SineAndCosineAreWithinTwoUlpsAtEveryScale) {
  // The floats nearest to multiples of pi / 2 are the hardest.
  const std::string angles =
      "a = float32(concatenate([arange(-30000, 30000) * (pi / 2), "
      "(random(60000) - 0.5) * 2 ** linspace(-30, 40, 60000)])); ";
  const auto at = values(angles + "a");
  const auto results = values(angles + "stack([sin(a), cos(a)], axis=1)");
  const auto sines = values(angles + "sin(a)"), cosines = values(angles + "cos(a)");
  for (std::size_t i = 0; i < results.size(); ++i) {
    ASSERT_EQ(results[i], (i % 2 ? cosines : sines)[i / 2]) << "together and alone must agree";
    const double exact = i % 2 ? std::cos(at[i / 2]) : std::sin(at[i / 2]);
    ASSERT_NEAR(results[i], exact, std::ldexp(2.0, std::max(std::ilogb(exact), -126) - 23))
        << at[i / 2];
  }
}

TEST_P(Language, LookUpsOutOfRangeTakeTheNearestEnd) {
  for (const auto* type : {"int8", "int32", "int64"}) {
    EXPECT_THAT(values(fmt::format(
                    "float32([1, 2, 3, 4, 5])[{}(float64([-inf, -6, -5, -1, 4, 5, inf]))]", type)),
                ElementsAre(1, 1, 1, 5, 5, 5, 5));
  }
  EXPECT_THAT(values("float32([1, 2, 3])[uint64(float64([1, inf]))]"), ElementsAre(2, 3));
}

TEST_P(Language, RandomIsSplitMix64OfThePosition) {
  // The generator's published first outputs for the seed 0.
  const auto unit = [](std::uint64_t bits) {
    return std::ldexp(static_cast<double>(bits >> 11), -53);
  };
  EXPECT_THAT(
      values("random(3, dtype=float64)"),
      ElementsAre(unit(0xE220A8397B1DCDAF), unit(0x6E789E6AA1B965F4), unit(0x06C45D188009454F)));
  EXPECT_THAT(values("r = random(seed=5); [mean(r), std(r), mean(r == random(seed=6))]"),
              Pointwise(DoubleNear(2e-3), {0.5, std::sqrt(1.0 / 12), 0.0}));
}

TEST_P(Language, MasksSelectForReductions) {
  const std::string start =
      "a = float32(arange(60)).reshape(20, 3); a[0] = nan; m = a[:, 0] > 50; ";
  EXPECT_THAT(values(start + "[mean(a[m]), min(a[m]), max(a[a < 9]), sum(a[~isnan(a)] > 55)]"),
              ElementsAre(55, 51, 8, 4));
  EXPECT_THAT(values(start + "a[m].mean(axis=0)"), ElementsAre(54, 55, 56));
  EXPECT_THAT(values(start + "a[m] = a[m].mean(); a[17:, 1]"), ElementsAre(55, 55, 55));
}

TEST_P(Language, SamplingFindsNamedAxes) {
  const std::string batch =
      "t = array(float32(arange(120)).reshape(2, 3, 4, 5), layout='NCHW'); size(5, 4); ";
  const Tensor sampled = evaluate(batch + "sample(t, x, y)");
  EXPECT_EQ(sampled.layout(), "NHWC");
  EXPECT_EQ(test::elements(sampled), values(batch + "t.transpose(0, 2, 3, 1)"));
  EXPECT_THAT(values(batch + "sample(t[1], 0.5, 1.5)"), ElementsAre(68, 88, 108));
}

TEST_P(Language, ALongSumIsAccurateAndRepeats) {
  const double count = test::sanitized ? 1e5 : 1e8;
  // Adding 0.1 in float32 would stall at 2^21.
  auto evaluator =
      engine().prepare(Program(fmt::format("sum(float32(arange({:.0f}) & 1) * 0.1)", count)));
  const double total = evaluator.run()[0].at({});
  EXPECT_EQ(total, static_cast<float>(count / 2 * 0.1F));
  auto noise = engine().prepare(Program(
      fmt::format("sum(random(({}, 900), dtype=float64) - 0.5)", test::sanitized ? 80 : 700)));
  const double first = noise.run()[0].at({});
  for (int run = 0; run < 5; ++run) {
    noise.invalidate();
    EXPECT_EQ(noise.run()[0].at({}), first);
  }
}

TEST_P(Language, ArraysHoldMoreThanTwoToThe31Elements) {
  if (test::sanitized) GTEST_SKIP() << "it is too slow under the sanitizers";
  const Program program(
      "a = uint8(arange(32769))[:, None] + uint8(arange(65537)); b = a[::-1, ::-1][:2, :2]");
  auto evaluator = engine().prepare(program, {{"a"}, {"b"}});
  const auto& results = evaluator.run();
  EXPECT_GT(results[0].size(), std::int64_t{1} << 31);
  EXPECT_EQ(results[0].at({32768, 65535}), 255);
  EXPECT_EQ(results[0].at({32767, 7}), 6);
  EXPECT_THAT(test::elements(results[1]), ElementsAre(0, 255, 255, 254));
}

}  // namespace
}  // namespace texelscope
