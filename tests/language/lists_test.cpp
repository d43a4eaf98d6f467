// Lists, against Python itself where they are Python's, and their warnings where they are not.
#include <fmt/format.h>

#include <cstdio>
#include <nlohmann/json.hpp>

#include "tests/support/backends.h"

namespace texelscope {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<double> list_values(const std::string& script) {
  return test::elements(test::shared_engine(BackendKind::cpu).evaluate(Program(script)));
}

TEST(Lists, TheyGiveWhatPythonGives) {
  // NOLINTNEXTLINE(bugprone-command-processor)
  const std::unique_ptr<FILE, int (*)(FILE*)> pipe(popen("python3 tests/language/lists.py", "r"),
                                                   pclose);
  const auto cases = nlohmann::json::parse(pipe.get());
  ASSERT_FALSE(cases.empty());
  for (const auto& [script, expected] : cases.items()) {
    SCOPED_TRACE(script);
    EXPECT_NO_THROW({
      EXPECT_EQ(list_values(script), expected.get<std::vector<double>>());
      EXPECT_THAT(Program(script).warnings(), testing::IsEmpty());
    });
  }
}

TEST(Lists, WhereTheyAreElementwiseAndPythonDiffersThereIsAWarning) {
  for (const auto* script :
       {"[1, 2] * 2", "2 * [1, 2]", "[1, 3] + [1, 1]", "a = [1, 3]; a += (1, 1)", "[[1], [2]] * 2",
        "(int32(1), int32(2)) * 2", "([1, 2] == [1, 2]) * (2, 4)",
        "[sum([ones(1), ones(1)]), 4]"}) {
    EXPECT_THAT(list_values(script), ElementsAre(2, 4)) << script;
    const Program program(script);
    ASSERT_EQ(program.warnings().size(), 1U) << script;
    EXPECT_THAT(program.warnings()[0].message, HasSubstr("Python"));
  }
}

TEST(Lists, WhatPythonCannotMeanIsElementwiseWithNoWarning) {
  for (const auto* script : {"(1, 2) * 2", "[1, 2] * 2.0", "[a, 2 * a] * 2.0", "[a, 3 * a] + 1",
                             "[a, 2 * a] .* 2", "mix([2 * a, 4 * a], [a, a], 0)"}) {
    const auto text = fmt::format("a = float32(1); {}", script);
    EXPECT_THAT(list_values(text), ElementsAre(2, 4)) << script;
    EXPECT_THAT(Program(text).warnings(), testing::IsEmpty()) << script;
  }
}

TEST(Lists, MistakesAreNamed) {
  const std::pair<const char*, const char*> cases[] = {
      {"x.append(1)", "changes a list, not an array"},
      {"[].pop()", "cannot pop item -1 from a list of 0"},
      {"[x] * int(param(2))", "must be a constant"},
      {"[x] * 10**12", "steps to unroll"},
      {"a = [1]\nfor i in a: a.append(i)", "steps to unroll"},
      {"a = []; a.append(a); a", "nested too deeply"},
      {"a = [0]; b = [1]; b[a.pop()] += 1", "a name first"},
      {"def f(a): a[0] = 1\nb = zeros(2); f(b); b", "cannot change its caller's arrays"},
      {"def f(a): a.append(1)\nb = f([])", "returns nothing"}};
  for (const auto& [script, words] : cases) {
    EXPECT_THAT([&] { Program(script).variable(); },
                testing::ThrowsMessage<Error>(HasSubstr(words)))
        << script;
  }
}

}  // namespace
}  // namespace texelscope
