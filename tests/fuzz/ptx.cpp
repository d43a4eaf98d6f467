// Any bytes give tokens and statements that lose none of them.
// Sources: engine/inspect/ptx.cpp
// Seeds: tests/fuzz/seeds/*.ptx
#include <cstdlib>

#include "tests/inspect/ptx_invariants.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string_view text(data, size);
  const auto module = texelscope::inspect::ptx::parse(text);
  if (!texelscope::test::fault_in(module, text).empty()) std::abort();
  for (const auto& statement : module.statements) module.line_directive(statement);
  return 0;
}
