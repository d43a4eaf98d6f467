// Reads PTX. It never fails and loses no byte: what it does not understand is kept as plain text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace texelscope::inspect::ptx {

enum class TokenKind : std::uint8_t {
  space,
  newline,
  comment,
  string,
  number,
  directive,  // .entry, .u64
  word,       // a name, or an opcode with its modifiers: ld.global.L1::evict_last.f32
  reg,        // %r1, %tid.x
  symbol,     // one character of punctuation
  other,
};

struct Token {
  TokenKind kind;
  int line;               // of its first byte, from 0
  std::string_view text;  // into the source; never empty
};

/// The tokens, joined, are `text`. Comments, strings and numbers are as in C++ and SASS too.
std::vector<Token> tokenize(std::string_view text);

struct Statement {
  enum class Kind : std::uint8_t {
    function,     // a .entry or a .func with a body
    prototype,    // one without
    scope,        // braces in a body
    section,      // .section and its data
    initializer,  // a variable with a value in braces
    directive,
    label,
    instruction,
    text,  // not understood
  };
  Kind kind;
  std::size_t begin, end;      // tokens, half open; a block's include those of what it holds
  int parent = -1;             // the function, scope or section that holds it
  std::string_view name = {};  // of a function or a label; the directive; the opcode
};

/// Where in the source a `.loc` puts the code after it.
struct Location {
  int file = 0;
  int line = 0;  // from 1
  int column = 0;
  auto operator<=>(const Location&) const = default;
};

struct LineDirective {
  Location at;
  std::optional<Location> inlined_at;
};

struct Module {
  std::vector<Token> tokens;
  /// In the order of the text, a block before what it holds. Only spaces and comments lie between.
  std::vector<Statement> statements;

  std::string_view text_of(const Statement& statement) const;
  /// Without spaces and comments.
  std::vector<Token> tokens_of(const Statement& statement) const;
  /// Nothing unless the statement is a well-formed `.loc`.
  std::optional<LineDirective> line_directive(const Statement& statement) const;
};

/// The result points into `text`.
Module parse(std::string_view text);

}  // namespace texelscope::inspect::ptx
