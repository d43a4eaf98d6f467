// Derivatives: against finite differences, and against calculus where those cannot reach.
#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "tests/support/backends.h"

namespace texelscope {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::Pointwise;

class Grad : public test::OnEachBackend {
 protected:
  /// The first derivative of each element, then the second.
  static std::vector<double> two_orders(const std::string& start, const std::string& formula) {
    return values(fmt::format("{}; d = grad({}, p); stack([d, grad(d, p)])", start, formula));
  }
};
RUN_ON_EACH_BACKEND(Grad);

TEST_P(Grad, ItAgreesWithFiniteDifferences) {
  std::vector<std::string> formulas = {
      "a * p - p / (a + 1) + -p",
      "(a + p) % 0.37 + fmod(a, p) + a % p",
      "abs(a - p) + copysign(p, a - 0.5)",
      "minimum(a, p) * maximum(p, a) + fmin(a, p) + 2 * fmax(p, a)",
      "(a + 1) ** p + p ** a + (a - p) ** 5",
      "hypot(a, p) + arctan2(a, p) + arctan2(p, a)",
      "arccosh(a + p + 1)",
      "where(a > 0.5, p * p, sin(p))",
      "clip(a * p, 0.1, 0.2) + smoothstep(0, p, a) + mix(a, p, p) + fract(a * p)",
      "normalize(vec(a[:, :2], p))",
      "srgb_to_linear(a * p) + linear_to_srgb(a * p)",
      "sum(exp(a * p), axis=0) + mean(a * p) * std(a ** p)",
      "max(sin(a * p * 9), axis=1) + min(cos(a + p))",
      "prod(a + p, axis=1)",
      "prod(where(a == a[0, 0], p - 0.41, a + p))",
      "(a * p) @ (a + p).T",
      "concatenate([a, roll(a * p, 2, 1)[::-1]]).reshape(-1)[::3]",
      "b = a * p; b[1:, ::2] = p * p; b[a > 0.8] *= p; b[int32(a[0] * 5)]",
      "grad(grad(exp(a * p) * p, p), p)",
      "sample(a, a * 7, a * 3, filter='cubic', cubic_a=-p)",
      "sample(a * p, a * 7, a * 3, filter='nearest')"};
  for (const auto* name : {"sqrt",   "cbrt",  "exp",  "exp2", "expm1",   "log",     "log2",
                           "log10",  "log1p", "sin",  "cos",  "tan",     "arcsin",  "arccos",
                           "arctan", "sinh",  "cosh", "tanh", "arcsinh", "arctanh", "sinc"}) {
    formulas.push_back(fmt::format("{}(a * p + 0.1)", name));
  }
  for (const auto* filter : {"linear", "cubic", "bspline", "mitchell", "lanczos3"}) {
    const auto call = fmt::format(
        "sample(a * p, a * 30 * p - 2, a + p, filter='{}', address=('border', 'mirror'), border=p)",
        filter);
    formulas.insert(formulas.end(), {call, "grad(" + call + ", p)"});
  }
  for (const auto& formula : formulas) {
    SCOPED_TRACE(formula);
    const Program program("a = random((5, 7), dtype=float64); p = param(0.41); " + formula);
    auto evaluator = engine().prepare(program, {{}, {.derivative = 0}});
    const auto at = [&](double p, int output) {
      return test::elements(evaluator.run({{{p}}})[output]);
    };
    constexpr double step = 1e-7;
    const auto above = at(0.41 + step, 0);
    const auto below = at(0.41 - step, 0);
    const auto exact = at(0.41, 1);
    for (std::size_t i = 0; i < exact.size(); ++i) {
      ASSERT_NEAR(exact[i], (above[i] - below[i]) / (2 * step), 1e-6 * (1 + std::abs(exact[i])))
          << i;
    }
  }
}

TEST_P(Grad, AnElementThatDoesNotMoveHasNoSlope) {
  for (const auto* formula : {"sqrt(z)",
                              "cbrt(z)",
                              "z ** 0.3",
                              "z ** p",
                              "z ** -1.5",
                              "1 / z",
                              "p / z * 0",
                              "log(z)",
                              "log2(z)",
                              "log10(z)",
                              "log1p(z - 1)",
                              "arcsin(z + 1)",
                              "arccos(z - 1)",
                              "arccosh(z + 1)",
                              "arctanh(z + 1)",
                              "hypot(z, z)",
                              "arctan2(z, z)",
                              "length(vec(z, z))",
                              "std(z + p)",
                              "sinc(length(z))",
                              "maximum(z - p, 0) ** 0.5",
                              "z * sqrt(p - 1.5)",
                              "prod(z + inf)",
                              "linear_to_srgb(z)",
                              "sample(float32([nan, inf]), z)"}) {
    EXPECT_THAT(two_orders("p = param(1.5); z = float32([0, 0]) * p", formula), Each(0)) << formula;
  }
}

TEST_P(Grad, ASlopeThatOnlyPassesThroughZeroKeepsItsCurvature) {
  const std::string start = "p = param(0); t = float64(p)";
  EXPECT_THAT(two_orders(start, "sin(t * t)"), ElementsAre(0, 2));
  EXPECT_THAT(two_orders(start, "sqrt(1 + t * t)"), ElementsAre(0, 1));
  EXPECT_THAT(two_orders(start, "t * sin(t)"), ElementsAre(0, 2));
  EXPECT_THAT(two_orders(start, "(1 + t) ** t"), ElementsAre(0, 2));
  EXPECT_THAT(two_orders(start, "radians(t)"), ElementsAre(std::numbers::pi / 180, 0));
}

TEST_P(Grad, AVerticalTangentIsNeverGivenAsZero) {
  const auto slope = [](const std::string& formula) {
    return values("p = param(0); t = float32(p); grad(" + formula + ", p)")[0];
  };
  EXPECT_EQ(slope("sqrt(t)"), HUGE_VAL);
  EXPECT_EQ(slope("t * sqrt(t)"), 0);
  for (const auto* formula : {"sqrt(t) * sqrt(2 * t)", "cos(sqrt(t))", "cbrt(t) ** 3"})
    EXPECT_TRUE(std::isnan(slope(formula))) << formula;
}

// The steps are fine enough to land where only a derivative overflows, and not yet the value.
TEST_P(Grad, OverflowInASaturatedBranchIsFlat) {
  for (const auto* formula :
       {"1 / (1 + e)", "(1 + e) ** -2.5", "tanh(e)", "arctan(e)", "arctan2(e, 2)", "arctan2(2, e)",
        "exp(-e)", "exp2(-e)", "expm1(-e)", "minimum(e, 1)", "smoothstep(0, 1, e)",
        "1 / cosh(a * p)", "sample(float32([1, 2]), e)"}) {
    EXPECT_THAT(
        two_orders("p = param(1); a = float32(arange(60, 200, 0.25)); e = exp(a * p)", formula),
        Each(DoubleNear(0, 1e-20)))
        << formula;
  }
}

TEST_P(Grad, SincIsAccurateAtEveryDistanceFromZero) {
  for (const double at : {0.0, 1e-30, -1e-9, 1e-4, 0.01, -0.3, 0.32, 0.9}) {
    // Term by term, from sinc(a) = the sum of (-1)^n (pi a)^2n / (2n + 1)!.
    long double first = 0, second = 0, factor = 1;
    for (int n = 2; n < 50; n += 2) {
      factor *= -std::pow(std::numbers::pi_v<long double>, 2) / (n * (n + 1));
      first += factor * n * std::pow(static_cast<long double>(at), n - 1);
      second += factor * n * (n - 1) * std::pow(static_cast<long double>(at), n - 2);
    }
    for (const auto& [type, error] : {std::pair("float32", 2e-6), {"float64", 4e-15}}) {
      const auto got =
          two_orders(fmt::format("p = param({})", at), fmt::format("sinc({}([p]))", type));
      EXPECT_NEAR(got[0], first, error * std::abs(first)) << type << " " << at;
      EXPECT_NEAR(got[1], second, error * std::abs(second)) << type << " " << at;
    }
  }
}

TEST_P(Grad, ATupleOfParamsAddsALastAxis) {
  const std::string start = "p = param((2, 3, 5)); q = param(7); f = p[0] * p[1]**2 * q; ";
  EXPECT_THAT(values(start + "grad(f, p)"), ElementsAre(63, 84, 0));
  EXPECT_THAT(values(start + "grad(f, (q, p[0], time))"), ElementsAre(18, 63, 0));
  EXPECT_THAT(values(start + "grad(grad(f, p[:2]), p[:2])"), ElementsAre(0, 42, 42, 28));
  const Tensor each = evaluate(start + "grad(float32([1, 2]) * f, p)");
  EXPECT_EQ(each.shape(), (Shape{2, 3}));
  EXPECT_EQ(each.dtype(), DType::float32);
  EXPECT_THAT(test::elements(each), ElementsAre(63, 84, 0, 126, 168, 0));
}

TEST_P(Grad, OneRunGivesAHomographysLossAndItsGradient) {
  const Program program(R"(size(20, 12)
img = sin(float64(vec(x * 0.3 + y * 0.2, y * 0.4, x * 0.1)))
h = param((1.01, 0.02, 0.3, -0.01, 0.98, 0.2, 0.001, -0.002, 1))
q = float64(vec(x, y, 1)) @ array(h).reshape(3, 3).T
loss = mean((sample(img, q.x / q.z, q.y / q.z, filter="cubic") - img)**2)
slope = grad(loss, h))");
  auto evaluator = engine().prepare(program, {{"loss"}, {"slope"}});
  EXPECT_LE(evaluator.statistics().kernels, 4) << "the texture, one pass, and the two results";
  const auto exact = test::elements(evaluator.run()[1]);
  std::vector<double> differences;
  for (std::size_t i = 0; i < 9; ++i) {
    Arguments moved = program.arguments();
    moved.params[0][i] += 1e-7;
    const double above = evaluator.run(moved)[0].at({});
    moved.params[0][i] -= 2e-7;
    differences.push_back((above - evaluator.run(moved)[0].at({})) / 2e-7);
  }
  EXPECT_THAT(exact, Pointwise(DoubleNear(1e-6), differences));
}

}  // namespace
}  // namespace texelscope
