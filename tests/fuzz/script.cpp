// Any text gives an Error that can be shown, or a plan.
// Sources: engine/graph/*.cpp engine/language/*.cpp engine/compiler/*.cpp
// Seeds: tests/fuzz/seeds/*.texel assets/examples/*.texel
#include <cstdlib>

#include "engine/compiler/plan.h"
#include "engine/language/checked.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace texelscope;
  const std::string text(data, size);
  const ScriptOptions options{.loader = [](const std::filesystem::path&, int) {
    return Asset{Tensor({6, 70, 3}, "HWC", DType::uint8), true};
  }};
  try {
    const auto checked = language::check(text, options);
    compiler::make_plan(checked.graph, {checked.values[language::find_variable(checked, "")].node});
  } catch (const Error& error) {
    const auto span = error.diagnostic().span;
    if (span && (span->begin > span->end || span->end > size)) std::abort();
    render(error.diagnostic(), text, "fuzz");
  }
  return 0;
}
