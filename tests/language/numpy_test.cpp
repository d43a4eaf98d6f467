// Random programs against real NumPy, and the table of small cases.
#include <fmt/format.h>

#include <cmath>
#include <cstdio>
#include <cstring>
#include <nlohmann/json.hpp>

#include "engine/core/files.h"
#include "tests/support/backends.h"
#include "tests/support/sanitizers.h"

namespace texelscope {
namespace {

using nlohmann::json;

struct Case {
  std::string script;
  ScriptOptions options;
  Tensor expected;
  std::string printed;
  double ulps;
  double slack;
  bool signed_zeros;
};

Tensor unpack(const json& packed) {
  Tensor tensor(packed["shape"].get<Shape>(), "", *dtype_named(packed["dtype"].get<std::string>()));
  const char* hex = packed["hex"].get_ref<const std::string&>().c_str();
  auto* bytes = tensor.data<unsigned char>();
  for (const auto* end = bytes + tensor.bytes(); bytes < end; hex += 2) {
    *bytes++ = ((hex[0] & 15) + 9 * (hex[0] >> 6)) << 4 | ((hex[1] & 15) + 9 * (hex[1] >> 6));
  }
  return tensor;
}

int setting(const char* name, int otherwise) {
  const char* text = std::getenv(name);
  return text ? std::stoi(text) : otherwise;
}

// TEXELSCOPE_SEED and TEXELSCOPE_PROGRAMS choose other programs, or more.
template <class Check>
void for_each_case(int count, Check check) {
  count = setting("TEXELSCOPE_PROGRAMS", count);
  const auto command = fmt::format("python3 tests/language/random_programs.py {} {}",
                                   setting("TEXELSCOPE_SEED", 0), count);
  // NOLINTNEXTLINE(bugprone-command-processor)
  const std::unique_ptr<FILE, int (*)(FILE*)> pipe(popen(command.c_str(), "r"), pclose);
  std::vector<char> line(16 << 20);
  int seen = 0;
  while (std::fgets(line.data(), static_cast<int>(line.size()), pipe.get())) {
    const json row = json::parse(line.data(), line.data() + std::strlen(line.data()));
    Case next{row["script"], {},           unpack(row["expected"]), row["printed"],
              row["ulps"],   row["slack"], row["signed_zeros"]};
    std::string context = fmt::format("program {}\n{}", seen++, next.script);
    for (const auto& [name, packed] : row["inputs"].items()) {
      const Tensor& input = next.options.tensors.emplace_back(name, unpack(packed)).second;
      context +=
          fmt::format("\n# {}: {} {}", name, name_of(input.dtype()), to_string(input.shape()));
    }
    SCOPED_TRACE(context);
    EXPECT_NO_THROW(check(next));
  }
  EXPECT_EQ(seen, count);
}

double spacing(double value, DType type) {
  const int digits = type == DType::float16 ? 10 : type == DType::float32 ? 23 : 52;
  const int lowest = type == DType::float16 ? -14 : type == DType::float32 ? -126 : -1022;
  return std::ldexp(1.0, std::max(std::ilogb(value), lowest) - digits);
}

void expect_agreement(const Tensor& result, const Case& wanted) {
  const DType type = wanted.expected.dtype();
  ASSERT_EQ(name_of(result.dtype()), name_of(type));
  ASSERT_EQ(result.shape(), wanted.expected.shape());
  if (std::memcmp(result.data(), wanted.expected.data(), result.bytes()) == 0) return;
  ASSERT_TRUE(is_float(type)) << result << "\nis not\n" << wanted.expected;
  const auto got = test::elements(result);
  const auto expected = test::elements(wanted.expected);
  const bool exact = wanted.ulps == 0 && wanted.slack == 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    const double a = got[i];
    const double b = expected[i];
    if (std::isnan(a) && std::isnan(b)) continue;
    if (a == b && (!exact || !wanted.signed_zeros || std::signbit(a) == std::signbit(b))) continue;
    ASSERT_TRUE(!exact && std::isfinite(b) &&
                std::abs(a - b) <= wanted.slack + wanted.ulps * spacing(b, type))
        << fmt::format("element {} is {}, not {}", i, a, b);
  }
}

class NumPy : public test::OnEachBackend {};
RUN_ON_EACH_BACKEND(NumPy);

TEST_P(NumPy, RandomProgramsGiveTheSameShapeTypeAndValues) {
  const int count = GetParam() == BackendKind::cpu && !test::sanitized ? 2500 : 200;
  for_each_case(
      count, [](const Case& next) { expect_agreement(evaluate(next.script, next.options), next); });
}

TEST(Interpreter, RandomProgramsAgreeWithNumPy) {
  REQUIRE_GPU();
  for_each_case(2500, [](const Case& next) {
    const Program program(next.script, next.options);
    expect_agreement(test::interpreting_engine().evaluate(program).to_host(), next);
  });
}

// Appends the numbers of nested lists, and returns their shape.
Shape flatten(const json& nested, std::vector<double>& numbers) {
  if (!nested.is_array()) {
    numbers.push_back(nested);
    return {};
  }
  Shape shape;
  for (const json& item : nested) shape = flatten(item, numbers);
  shape.insert(shape.begin(), std::ssize(nested));
  return shape;
}

void expect_table_passes(const Engine& engine) {
  const json rows = json::parse(read_file("tests/language/cases.json"));
  ASSERT_FALSE(rows.empty());
  for (const json& row : rows) {
    SCOPED_TRACE(row["name"].get<std::string>());
    const auto run = [&] { return engine.evaluate(Program(row["script"])).to_host(); };
    for (const std::string word : row.value("error", json::array()))
      EXPECT_THAT(run, testing::ThrowsMessage<Error>(testing::HasSubstr(word)));
    if (row.contains("error")) continue;
    const Tensor result = run();
    EXPECT_EQ(name_of(result.dtype()), row.value("dtype", "float32"));
    std::vector<double> expected;
    EXPECT_EQ(result.shape(),
              row.contains("shape") ? row["shape"].get<Shape>() : flatten(row["expect"], expected));
    EXPECT_THAT(test::elements(result),
                testing::Pointwise(testing::DoubleNear(row.value("atol", 0.0)), expected));
  }
}

TEST_P(NumPy, TheTableOfCasesPasses) { expect_table_passes(engine()); }

TEST(Interpreter, TheTableOfCasesPasses) {
  REQUIRE_GPU();
  expect_table_passes(test::interpreting_engine());
}

TEST(Printing, TensorsReadAsNumPyPrintsThem) {
  for_each_case(300, [](const Case& next) { EXPECT_EQ(to_string(next.expected), next.printed); });
}

TEST(GeneratedKernels, ThoseOfRandomProgramsCompile) {
  for_each_case(test::sanitized ? 10 : 60, [](const Case& next) {
    test::expect_kernels_compile(Program(next.script, next.options));
  });
}

}  // namespace
}  // namespace texelscope
