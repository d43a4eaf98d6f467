// What the PTX reader promises for any text. The tests and the fuzzer share it.
#pragma once

#include <algorithm>
#include <string>

#include "engine/inspect/ptx.h"

namespace texelscope::test {

/// Empty if `module` keeps every byte of `text`, and each token of code is in a statement.
inline std::string fault_in(const inspect::ptx::Module& module, std::string_view text) {
  using Kind = inspect::ptx::Statement::Kind;
  std::string joined;
  std::ptrdiff_t line = 0;
  for (const auto& token : module.tokens) {
    if (token.text.empty() || token.line != line) return "a token is empty, or on another line";
    joined += token.text;
    line += std::ranges::count(token.text, '\n');
  }
  if (joined != text) return "the tokens are not the text";

  std::vector<std::size_t> next(module.statements.size());  // where a block's next part may begin
  std::size_t covered = 0;
  const auto holds_code = [&](std::size_t end) {
    return std::any_of(
        module.tokens.begin() + covered, module.tokens.begin() + end,
        [](const auto& token) { return token.kind > inspect::ptx::TokenKind::comment; });
  };
  for (std::size_t i = 0; i < next.size(); ++i) {
    const auto& [kind, begin, end, parent, name] = module.statements[i];
    if (begin >= end || end > module.tokens.size()) return "a statement has no tokens";
    next[i] = begin + 1;
    if (parent < 0) {
      if (begin < covered || holds_code(begin)) return "statements overlap, or leave code out";
      covered = end;
      continue;
    }
    const auto& block = module.statements.at(parent);
    if (block.kind != Kind::function && block.kind != Kind::scope && block.kind != Kind::section)
      return "a parent is no block";
    if (begin < next[parent] || end > block.end) return "a statement is outside its block";
    next[parent] = end;
  }
  return holds_code(module.tokens.size()) ? "the last code is left out" : "";
}

}  // namespace texelscope::test
