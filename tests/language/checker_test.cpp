// What checking a script finds, refuses and edits, with nothing run.
#include <fmt/format.h>
#include <pthread.h>

#include <thread>

#include "engine/core/files.h"
#include "engine/language/edit.h"
#include "engine/language/help.h"
#include "tests/support/backends.h"
#include "tests/support/sanitizers.h"

namespace texelscope {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Any path is an image; "wide" is 20 by 10, and the others are 6 by 4.
ScriptOptions with_images() {
  return {.loader = [](const std::filesystem::path& path, int) {
    return Asset{Tensor(path == "wide" ? Shape{10, 20, 3} : Shape{4, 6, 3}, "HWC", DType::uint8),
                 true};
  }};
}

std::string fault(const std::string& script, const ScriptOptions& options = with_images()) {
  try {
    Program(script, options).variable();
  } catch (const Error& error) {
    return render(error.diagnostic(), script, "s");
  }
  return "no fault";
}

std::string repeated(std::string_view text, int times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

std::vector<double> run(const std::string& script, const ScriptOptions& options = {}) {
  return test::elements(test::shared_engine(BackendKind::cpu).evaluate(Program(script, options)));
}

TEST(Diagnostics, OneGivesItsPlaceAnUnderlineTheCauseAndAWayOut) {
  EXPECT_EQ(
      fault("θ = 1\r\nφ = θ + ones((2, 3)) * ones(2) + 1"),
      "s:2:9: error: cannot broadcast (2, 3) with (2,) in multiply: axis -1 has sizes 3 and 2\n"
      "  φ = θ + ones((2, 3)) * ones(2) + 1\n"
      "          ^^^^^^^^^^^^^^^^^^^^^^\n"
      "  hint: index the (2,) array with [..., None] to line it up\n");
}

TEST(Diagnostics, EachMistakeIsNamed) {
  const std::pair<const char*, const char*> cases[] = {
      {"x ^ 2", "a power is written `**`"},
      {"x > 1 & y > 2", "(a > 0) & (b > 0)"},
      {"x > 1 and y > 2", "combine masks with `&`"},
      {"0 < x < 5", "(a < b) & (b < c)"},
      {"y + load('a')[..., 1]", "[..., None]"},
      {"size(6, 4); y + zeros((4, 6))", "[..., None]"},
      {"max(x, 0)", "maximum(a, b)"},
      {"twist = 1; twsit", "did you mean `twist`"},
      {"np.fft", "NumPy's `fft` is not part"},
      {"sum(x, axes=0)", "did you mean `axis`"},
      {"clip()", "clip(a, min=None, max=None)"},
      {"sample(load('a'), x, y, address='repeat')", "did you mean `wrap`"},
      {"sample(load('a'), x)", "with 1 coordinate"},
      {"sample(load('a'), x, y, address='border', border=(1, 2))", "3 channels"},
      {"zeros(int(param(3, 1, 9)))", "cannot depend on a param"},
      {"for i in range(param(3, 1, 9)): pass", "cannot depend on a param"},
      {"zeros(width / 2)", "divide with `//`"},
      {"uint8([1]) + (1, 300)", "300 does not fit in uint8"},
      {"2 ** 64", "does not fit in 64 bits"},
      {"ones(3)[3]", "indices run from 0 to 2"},
      {"ones(3)[[0, 5]]", "index 5 is out of range"},
      {"ones(3)[1.0]", "must be an integer"},
      {"x[x > 1]", "where(mask, a, 0)"},
      {"a = x; a[x > 1] = x[x > 2]", "the same mask"},
      {"a = x; a += y", "write a = a + b"},
      {"a = int32([1]); a /= 2", "cannot store float64"},
      {"load('a').a", "has only 3"},
      {"ones((3, 3)) @ vec(x, y, 1)", "v @ M.T"},
      {"grad(x, x)", "must be a param"},
      {"def f(a): return f(a)\nf(1)", "calls itself"},
      {"if x > 1: pass", "where(condition, a, b)"},
      {"while True: pass", "for i in range(n)"},
      {"sin(x", "s:1:4: error: this `(` is never closed"},
      {"2.0f * x", "float32(2.0)"},
      {"load('a)", "no closing quote"},
      {"for i in range(2):\nx", "an indented block"},
      {"sum = 1; sum(x)", "np.sum still reaches it"},
      {"[[1, 2], [3]]", "different shapes"},
      {"zeros((1,) + ones((1, 1, 1, 1, 1, 1, 1, 1)).shape)", "at most 8 axes"},
      {"# nothing", "the script has no result"},
      {"\xFF\xFEx", "save the script as UTF-8"}};
  for (const auto& [script, words] : cases) EXPECT_THAT(fault(script), HasSubstr(words)) << script;
}

TEST(Limits, NestingStopsAtAThousand) {
  for (const auto& [open, close] :
       {std::pair("(", ")"), {"-", ""}, {"abs(", ")"}, {"1**", ""}, {"", ".T"}}) {
    EXPECT_EQ(fault(repeated(open, 1000) + "x" + repeated(close, 1000)), "no fault")
        << open << close;
    const auto message = fault(repeated(open, 1001) + "x" + repeated(close, 1001));
    EXPECT_THAT(message, HasSubstr("limit of 1000"));
    EXPECT_LT(message.size(), 500U);
  }
}

void on_small_stack(std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, test::sanitized ? 1 << 20 : 256 << 10);
  const auto start = [](void* job) -> void* {
    (*static_cast<std::function<void()>*>(job))();
    return nullptr;
  };
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, start, &work), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

TEST(Limits, AnyScriptIsCheckedOnItsCallersThreadHoweverSmallItsStack) {
  std::vector<std::string> scripts = {
      "def f():\n  for i in range(400):\n    def g(): return 1\n  return g()\nf()",
      "a = []; b = a\nfor i in range(5000): b.append([]); b = b[0]\n1"};
  for (const int depth : {1, 10, 15, 30, 31, 32, 33, 900}) {
    scripts.push_back(repeated("abs(1 + 2 * ", depth) + "x" + repeated(")", depth));
    scripts.push_back("if 0: 1\n" + repeated("elif 0: 1\n", depth) + "else: x");
    std::string calls = "def f0(a): return smoothstep(0, 1, a)\n";
    for (int i = 0; i < depth; ++i) calls += fmt::format("def f{}(a): return f{}(a)\n", i + 1, i);
    scripts.push_back(calls + fmt::format("f{}(x)", depth));
  }
  on_small_stack([&] {
    const auto caller = std::this_thread::get_id();
    const auto loader = [&](const std::filesystem::path& path, int page) {
      EXPECT_EQ(std::this_thread::get_id(), caller);
      return with_images().loader(path, page);
    };
    for (const auto& script : scripts)
      EXPECT_EQ(fault("load('a')\n" + script, {.loader = loader}), "no fault") << script;
  });
}

TEST(Results, ALastValueThatIsNoArrayNeverGivesAnEarlierOne) {
  const std::pair<const char*, const char*> cases[] = {
      {"a.dtype", "is the type float64"},
      {"x.layout", "is the string \"HWC\""},
      {"None", "is None"},
      {"sin", "is a function"},
      {"(a.dtype, 1)", "is a type"},
      {"b = a.dtype", "`b` is the type float64"},
      {"for i in range(2): a.dtype", "is the type"},
      {"if 1: 'done'", "is the string"},
      {"def f(): pass\nf()", "is None"},
      {"out = a\ndef out(): pass", "`out` is a function"}};
  for (const auto& [last, words] : cases)
    EXPECT_THAT(fault(fmt::format("a = ones(2)\n{}", last)), HasSubstr(words)) << last;
  EXPECT_THAT([] { Program("a = 1; a = 'one'; 2").variable("a"); },
              testing::ThrowsMessage<Error>(HasSubstr("`a` is the string")));
  EXPECT_THAT(run("out = 0\nfor out in range(3): pass"), ElementsAre(2));
}

TEST(Results, StatementsWithNoValueLeaveItAlone) {
  for (const auto* last : {"size(2, 2)", "def f(): return 1", "pass", "\"\"\"A note.\"\"\"",
                           "if 0: 1", "a.dtype; a", "out = a; a.dtype"}) {
    EXPECT_THAT(run(fmt::format("a = 7\n{}", last)), ElementsAre(7)) << last;
  }
  EXPECT_THAT(run("a = [7]; b = 1; a.append(8)"), ElementsAre(7, 8));
}

TEST(Limits, HugeScriptsAreRefusedByName) {
  EXPECT_THAT(fault(std::string((4 << 20) + 1, ' ')), HasSubstr("larger than 4 MiB"));
  EXPECT_THAT(fault("for i in range(10**9): pass"), HasSubstr("steps to unroll"));
  EXPECT_THAT(fault("zeros((10**9, 10**9))"), HasSubstr("too many elements"));
  EXPECT_THAT([] { run("ones((10**7, 10**7))"); }, testing::ThrowsMessage<Error>(HasSubstr("GiB")));
}

TEST(Limits, LongSumsAndLongLoopsAreNotNesting) {
  EXPECT_THAT(run("a = float32([1, 2]); a" + repeated(" + a", 4999)), ElementsAre(5000, 10000));
  EXPECT_THAT(run("a = arange(2)\nfor i in range(20000): a = a + 1\na"), ElementsAre(20000, 20001));
}

TEST(Scripts, OneAsPeopleSaveOrPasteItReadsAsACleanOne) {
  for (const auto* script :
       {"\xEF\xBB\xBFs = 0\r\n\r\nfor i in range(3):\r\n\ts -= i # caf\xE9\r\ns\r\n",
        "s = 0\rfor i in range(3):\r  s -= i\rs",
        "    s = 0;;\n    for i in range(3):\n\t\ts -= i\n    s;",
        "import numpy as np\n\"\"\"A\nnote\"\"\"\n−np.sum(\u00A0array([1,\n  2, # two\n], "
        "“int32”))"}) {
    EXPECT_THAT(run(script), ElementsAre(-3)) << script;
  }
}

TEST(Canvas, ItsSizeIsTheCallersElseTheStatedElseTheFirstImages) {
  auto options = with_images();
  EXPECT_EQ(Program("x", options).canvas(), (Size{512, 512}));
  EXPECT_EQ(Program("a = x + y; load('wide'); load('b'); a", options).variable().shape,
            (Shape{10, 20, 1}));
  EXPECT_EQ(Program("a = x[:, 600]; size(700, 3)", options).canvas(), (Size{700, 3}));
  EXPECT_EQ(Program("load('wide'); size(width * 2, height); x", options).canvas(), (Size{40, 10}));
  options.size = {8, 9};
  EXPECT_EQ(Program("size(1, 1); x", options).canvas(), (Size{8, 9}));
}

TEST(Options, AnInputDefinesANameOrReplacesItsLoad) {
  auto options = with_images();
  options.inputs = {{"img", "wide"}, {"x", "wide"}, {"spare", "b"}};
  const Program program("img = load('a', normalize=False).rg; out = img; x", options);
  EXPECT_EQ(program.variable().shape, (Shape{10, 20, 2}));
  EXPECT_EQ(program.variable().dtype, DType::uint8);
  ASSERT_EQ(program.warnings().size(), 1U);
  EXPECT_THAT(program.warnings()[0].message, HasSubstr("`spare`"));
}

TEST(Options, ASettingReplacesAParamAVariableOrTime) {
  const std::string script = "p = param(1, 0, 2); c = param((0, 0)); n = 2; [p, c[1], n, k, time]";
  EXPECT_THAT(
      run(script,
          {.settings = {{"p", "1.5"}, {"c", "3,4"}, {"n", "2*3"}, {"k", "-7"}, {"time", "8"}}}),
      ElementsAre(1.5, 4, 6, -7, 8));
  EXPECT_THAT(fault("twist = 1", {.settings = {{"twsit", "2"}}}),
              HasSubstr("did you mean `twist`"));
}

TEST(Options, SamplerOptionsRiseFromDefaultsToOverrides) {
  auto options = with_images();
  options.defaults = {{"address", "'wrap'"}, {"filter", "'cubic'"}, {"coords", "'unit'"}};
  options.overrides = {{"coords", "'ndc'"}};
  const Program program(
      "sample(load('a', filter='mitchell', coords='texel').bgr, x, y, coords='index')", options);
  const SamplerNames& sampler = program.samples().at(0).sampler;
  EXPECT_THAT((std::array{sampler.address[1], sampler.filter, sampler.coords}),
              ElementsAre("wrap", "mitchell", "ndc"));
}

TEST(Edits, KeywordsChangeAndCommentsStay) {
  const std::string text = "f(g(a=1), ')',  # why, a=2\n  a = (1, 2) , b=3,\n)";
  const Span call{0, static_cast<std::uint32_t>(text.size())};
  EXPECT_EQ(language::set_keyword(text, call, "a", "7"),
            "f(g(a=1), ')',  # why, a=2\n  a = 7 , b=3,\n)");
  EXPECT_EQ(language::set_keyword(text, call, "c", "7"),
            "f(g(a=1), ')',  # why, a=2\n  a = (1, 2) , b=3, c=7,\n)");
  EXPECT_EQ(language::remove_keyword(text, call, "a"), "f(g(a=1), ')',  # why, a=2\n   b=3,\n)");
  EXPECT_EQ(language::remove_keyword(text, call, "b"),
            "f(g(a=1), ')',  # why, a=2\n  a = (1, 2),\n)");
}

TEST(Edits, AQuotedPathReadsBackWhateverItHolds) {
  const std::string path = "a \"b\" 'c' \\n\n\t“d” # é.png";
  EXPECT_EQ(Program("load(" + language::quote(path) + ")", with_images()).inputs().at(0).path,
            path);
}

TEST(Reference, ItNamesEveryBuiltIn) {
  const std::string page = read_file("docs/language.md");
  for (const auto& help : language::builtin_help()) {
    EXPECT_TRUE(page.contains("`" + help.name + "`") || page.contains("`" + help.name + "("))
        << help.name;
  }
}

}  // namespace
}  // namespace texelscope
