// Splits a script into tokens. It never fails, so an editor can colour any text.
#pragma once

#include <string_view>
#include <vector>

#include "engine/core/diagnostic.h"

namespace texelscope::language {

enum class TokenKind { name, keyword, number, string, symbol, comment, newline, invalid, end };

struct Token {
  TokenKind kind;
  Span span;
  std::string_view text;  // into the script
};

/// Everything but spaces and line continuations, then one `end`. Line breaks inside brackets are
/// tokens too.
std::vector<Token> tokenize(std::string_view text);

}  // namespace texelscope::language
