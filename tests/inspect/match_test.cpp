// Finding the conventions behind a file.
#include "engine/inspect/match.h"

#include <fmt/format.h>

#include <cstring>
#include <map>
#include <random>
#include <sstream>

#include "engine/core/files.h"
#include "engine/io/load.h"
#include "tests/support/backends.h"
#include "tests/support/sanitizers.h"

namespace texelscope::test {
namespace {

using namespace inspect;
using namespace testing;

const std::string cases = "tests/inspect/match_cases/";
const std::string head =
    "size(40, 30)\nimg = load('" + cases + "noise.float32.npy', layout='HWC')\n";
const std::string warp = "0.81 * x - 0.23 * y - 1.3, 0.21 * x + 0.77 * y - 4.4";

Asset result_of(const std::string& script) {
  return {shared_engine(BackendKind::cpu).evaluate(Program(script))};
}

// For a reference made by `theirs`, of which the script knows only the coordinates.
Match matching(const std::string& theirs) {
  return match(head + "sample(img, " + warp + ")",
               result_of(head + fmt::format(fmt::runtime(theirs), warp)), {});
}

bool ranks_first(const Match& found, const std::string& truth) {
  std::string address, filter, coords, like, order;
  double border = 0;
  std::istringstream(truth) >> address >> border >> filter >> coords >> like >> order;
  return std::ranges::any_of(found.candidates, [&](const Candidate& candidate) {
    const auto& sampler = candidate.conventions.sampler;
    return candidate.rank == 1 && candidate.matches() && sampler.address[0] == address &&
           sampler.address[1] == address && sampler.border == std::vector{border} &&
           sampler.filter == filter && sampler.coords == coords && sampler.like == like &&
           candidate.changes == (order == "bgr" ? std::vector<std::string>{"swap red and blue"}
                                                : std::vector<std::string>{});
  });
}

TEST(Match, RanksFirstTheTrueSettingsOfOpenCvPyTorchAndSciPy) {
  std::istringstream lines(read_file(cases + "cases.txt"));
  std::map<std::string, int> rows;
  int count = 0, found = 0;
  std::string misses;
  for (std::string texture, type, call, truth;
       getline(lines, texture, '\t') && getline(lines, type, '\t') && getline(lines, call, '\t') &&
       getline(lines, truth);) {
    const Tensor stack = io::load(cases + "references." + type + ".npy").tensor;
    const Tensor reference({14, 18, 3}, "", stack.dtype());
    std::memcpy(reference.data(), stack.data() + rows[type]++ * reference.bytes(),
                reference.bytes());
    const auto script = fmt::format("size(18, 14)\nimg = load('{}{}.npy', normalize={})\n{}", cases,
                                    texture, type == "uint8" ? "True" : "False", call);
    if (++count % 50 != 0 && sanitized) continue;
    const auto result = match(script, {reference}, {});
    found += ranks_first(result, truth);
    if (!ranks_first(result, truth))
      misses += fmt::format("{}: {} {}: {} {}\n", count, texture, truth,
                            result.candidates[0].options, result.verdict);
  }
  fmt::print("{} of {} ranked first\n{}", found, count, misses);
  EXPECT_EQ(count, 100);
  EXPECT_GE(found, sanitized ? 2 : 95);
}

TEST(Match, FindsEachKindOfConventionAndWritesAScriptThatHasIt) {
  const std::pair<const char*, const char*> kinds[] = {
      {"sample(img, {}, address=('wrap', 'mirror'))",
       R"(address=("wrap", "mirror"), filter="linear")"},
      {"sample(img, {}, address='border', border=(1, 0.5, 0))", "border=(1, 0.5, 0)"},
      {"sample(img, {}, filter='cubic', cubic_a=-0.63)", "cubic_a=-0.63"},
      {"sample(img, {}, like='cuda', coords='texel')", R"(like="cuda")"},
      {"x += 0.5; y += 0.5; sample(img, {}, coords='texel')", "shift the canvas's x and y by +0.5"},
      {"a, b = {}; sample(img, a + 0.5, b + 0.5, filter='lanczos3')",
       "shift the coordinates by +0.5 texel"},
      {"sample(img[::-1], {}, address='wrap')", "flip the texture top to bottom"},
      {"sample(img, {})[:, ::-1].bgr", "flip the output left to right, swap red and blue"},
      {"linear_to_srgb(sample(srgb_to_linear(img), {}))",
       "decode the texture from sRGB, encode the output as sRGB"},
      {"uint8(sample(img, {}) * 255)", "truncate to 8 bits"}};
  for (const auto& [theirs, words] : std::span(kinds).last(sanitized ? 2 : std::size(kinds))) {
    const Candidate best = matching(theirs).candidates.at(0);
    std::string said = best.options;
    for (const auto& change : best.changes) said += ", " + change;
    EXPECT_THAT(said, HasSubstr(words));
    EXPECT_EQ(best.fit, Fit::exact) << said;
    if (best.conventions.truncate) continue;
    EXPECT_EQ(elements(result_of(best.script).tensor),
              elements(result_of(head + fmt::format(fmt::runtime(theirs), warp)).tensor))
        << best.script;
  }
}

TEST(Match, SaysWhenNoTapLeftTheImage) {
  const auto script = head + "out = sample(img, 3 + x * 0.37, 3 + y * 0.41";
  const auto found =
      match(script + ")", result_of(script + ", address='wrap', filter='bspline')"), {});
  EXPECT_EQ(found.candidates[0].options, R"(address="clamp", filter="bspline")");
  EXPECT_THAT(found.notes, Contains(HasSubstr("No tap left the image")));
  EXPECT_TRUE(matching("sample(img, {})").taps_leave_texture);
}

TEST(Match, ConfirmsOnPixelsThatTheSearchDidNotSee) {
  const auto script = "size(300, 200)\n" + head.substr(head.find('\n')) +
                      "far = (x == 141) & (y == 77)\n"
                      "out = sample(img, where(far, -3.25, 3 + x * 0.05), 3 + y * 0.06";
  const auto best = match(script + ")", result_of(script + ", address='wrap')"), {}).candidates[0];
  EXPECT_EQ(best.fit, Fit::exact);
  EXPECT_EQ(best.conventions.sampler.address[0], "wrap");
}

TEST(Match, FindsNoneForUnrelatedImages) {
  std::mt19937 random(5);
  Tensor noise({30, 40, 3}, "", DType::uint8);
  for (std::int64_t i = 0; i < noise.size(); ++i) noise.data<std::uint8_t>()[i] = random() % 256;
  std::vector all = {match(head + "sample(img, " + warp + ")", {noise, true}, {})};
  for (const auto* theirs : {"vec(u, v, u * v)", "zeros((30, 40, 3)) + 0.25",
                             "sample(load('assets/charts/chart.png').rgb, x * 9, y * 9)"}) {
    if (!sanitized) all.push_back(matching(theirs));
  }
  for (const auto& found : all) {
    EXPECT_THAT(found.verdict, StartsWith("No match")) << found.candidates[0].script;
    EXPECT_FALSE(found.candidates[0].matches());
  }
}

TEST(Match, TakesAReferenceWithItsChannelsFirst) {
  EXPECT_EQ(
      matching("transpose(sample(img, {}, filter='mitchell'), (2, 0, 1))[None]").candidates[0].fit,
      Fit::exact);
}

TEST(Match, VariesOnlyTheChosenTexture) {
  const auto script = head +
                      "flow = img.rg * 4\nd = sample(flow, x / 2, y / 2{})\nout = sample(img, x / "
                      "2 + d.r, y / 2 + d.g)";
  const auto found = match(fmt::format(fmt::runtime(script), ""),
                           result_of(fmt::format(fmt::runtime(script), ", filter='nearest'")),
                           {.texture = "flow"});
  EXPECT_THAT(found.candidates[0].script, HasSubstr(R"(y / 2, filter="nearest"))"));
  EXPECT_EQ(found.candidates[0].fit, Fit::exact);
}

TEST(Match, NamesWhatIsWrongWithItsInputs) {
  EXPECT_THAT([] { matching("img"); },
              ThrowsMessage<Error>(
                  HasSubstr("shape (20, 24, 3), but the script's result has (30, 40, 3)")));
  EXPECT_THAT([] { match("x + y", result_of("x + y"), {}); },
              ThrowsMessage<Error>(HasSubstr("no `sample` call")));
}

}  // namespace
}  // namespace texelscope::test
