// Arrays of many parts: their values, and work that grows only as fast as they do.
#include <fmt/format.h>

#include <random>
#include <set>

#include "engine/cuda/emit.h"
#include "engine/runtime/internal.h"
#include "tests/support/backends.h"

namespace texelscope {
namespace {

class Joins : public test::OnEachBackend {};
RUN_ON_EACH_BACKEND(Joins);

// Each joins `n` parts into `b`, and then gives it the axes (n, H, W, C).
constexpr const char* ways_to_join[] = {
    "b = stack([part(i) for i in range(n)])",
    "b = moveaxis(stack([part(i) for i in range(n)], -1), -1, 0)",
    "b = hstack([part(i) for i in range(n)]).reshape(6, n, 70, 3).swapaxes(0, 1)",
    "b = moveaxis(vec(*[part(i) for i in range(n)]).reshape(6, 70, n, 3), 2, 0)",
    "b = part(0)\nfor i in range(1, n): b = vstack([b, part(i)])\nb = b.reshape(n, 6, 70, 3)",
    "b = zeros((n, 6, 70, 3), float32)\nfor i in range(n): b[i] = part(i)",
    "b = zeros((n, 6, 70, 3), float32)\nfor i in range(n): b[n - 1 - i] += part(n - 1 - i)",
    "b = zeros((n, 6, 70, 3), float32); b[0] = part(0)\nfor i in range(1, n): b[i] = b[i - 1] + 1",
    ("b = zeros((6, 70 * n, 3), float32)\nfor i in range(n): b[:, i::n] = part(i)\n"
     "b = moveaxis(b.reshape(6, 70, n, 3), 2, 0)")};

// Element (i, y, x, c) is i + 1000 * y + 10 * x + c / 4.
Program joined(const std::string& way, int parts) {
  return Program(
      fmt::format("size(70, 6); n = {}; t = float32(arange(2000))\n"
                  "def part(i): return sample(t, 10 * x + i) + 1000 * y + (0, 0.25, 0.5)\n{}",
                  parts, way));
}

compiler::Plan plan_for(const Program& program) {
  const Request request = make_request(program, {Output{}});
  return compiler::make_plan(request.graph, request.roots);
}

void expect_parts_in_place(const Engine& engine) {
  constexpr int parts = 19;
  std::vector<double> expected;
  for (int i = 0; i < parts; ++i) {
    for (int y = 0; y < 6; ++y) {
      for (int x = 0; x < 70; ++x) {
        for (const double c : {0.0, 0.25, 0.5}) expected.push_back(i + 1000 * y + 10 * x + c);
      }
    }
  }
  for (const auto* way : ways_to_join)
    EXPECT_EQ(test::elements(engine.evaluate(joined(way, parts)).to_host()), expected) << way;
}

TEST_P(Joins, EveryPartLandsInItsPlace) { expect_parts_in_place(engine()); }

TEST(Interpreter, EveryPartOfAJoinLandsInItsPlace) {
  REQUIRE_GPU();
  expect_parts_in_place(test::interpreting_engine());
}

TEST_P(Joins, OverlappingWritesAndReadsKeepTheirOrder) {
  constexpr int rows = 7, columns = 9;
  std::mt19937 random(1);
  const auto below = [&](int count) { return static_cast<int>(random() % count); };
  for (int trial = 0; trial < (GetParam() == BackendKind::cpu ? 30 : 2); ++trial) {
    std::string script = fmt::format("p = param(0); b = zeros(({}, {}))\n", rows, columns);
    std::vector<double> expected(rows * columns);
    for (int write = 1; write <= 40; ++write) {
      const int height = 1 + below(2), width = 1 + below(3), step = 1 + below(3);
      const int reach = (width - 1) * step + 1;
      const int top[] = {below(rows - height + 1), below(rows - height + 1)};
      const int left[] = {below(columns - reach + 1), below(columns - reach + 1)};
      const auto region = [&](int k) {
        return fmt::format("b[{}:{}, {}:{}:{}]", top[k], top[k] + height, left[k], left[k] + reach,
                           step);
      };
      const bool copies = below(3) == 0;
      script += fmt::format("{} = {} + {}{}\n", region(0), copies ? region(1) : "0", write,
                            write == 5 ? " * p" : "");
      const auto before = expected;
      for (int y = 0; y < height; ++y) {
        for (int x = 0; x < reach; x += step) {
          const auto at = [&](int k) { return (top[k] + y) * columns + left[k] + x; };
          expected[at(0)] = (copies ? before[at(1)] : 0) + write;
        }
      }
    }
    // The second run repeats an early write, and so must repeat those that cover it.
    auto evaluator = engine().prepare(Program(script));
    evaluator.run();
    ASSERT_EQ(test::elements(evaluator.run({{{1}}})[0]), expected) << script;
  }
}

TEST(Growth, WorkAndCodeFollowTheNumberOfParts) {
  struct Cost {
    double work = 0;
    std::size_t code = 0;  // equal kernels are compiled once
  };
  const auto cost_of = [](const Program& program) {
    const auto plan = plan_for(program);
    Cost cost;
    std::set<std::string> texts;
    for (int k = 0; k < std::ssize(plan.kernels); ++k) {
      const auto [slabs, rows, columns] = plan.kernels[k].extent;
      cost.work +=
          static_cast<double>(slabs * rows * columns * plan.kernels[k].instructions.size());
      const auto [text, is_new] = texts.insert(cuda::emit(plan, k).text);
      if (is_new) cost.code += text->size();
    }
    return cost;
  };
  for (const auto* way : ways_to_join) {
    const Cost few = cost_of(joined(way, 50));
    const Cost many = cost_of(joined(way, 200));
    EXPECT_LT(many.work, 5 * few.work) << way;
    EXPECT_LT(many.code, 5 * few.code) << way;
  }
}

TEST(Growth, SmallJoinsAndThoseReadAPartAtATimeStayFused) {
  for (const auto* script :
       {"vec(sin(x), cos(y), exp(x * y)) * 2", "hstack([sin(x + y), cos(x * y)]) * 2",
        "max(stack([sin(x + i * y) for i in range(9)]), axis=0)",
        "stack([sin(x + i * y) for i in range(99)])[7] * 2",
        "b = sin(x) * exp(y) * tan(x * y)\nfor i in range(6): b[i * 9, :50] = 0\nb * 2"}) {
    EXPECT_EQ(plan_for(Program(script)).kernels.size(), 1U) << script;
  }
}

TEST(GeneratedKernels, ThoseOfJoinsCompile) {
  for (const int way : {1, 3}) test::expect_kernels_compile(joined(ways_to_join[way], 6));
}

}  // namespace
}  // namespace texelscope
