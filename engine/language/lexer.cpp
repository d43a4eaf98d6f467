// Tokens. Typographic quotes, minus signs and spaces count as the plain ones they stand for.
#include "engine/language/lexer.h"

#include <algorithm>
#include <initializer_list>

namespace texelscope::language {
namespace {

using Choices = std::initializer_list<std::string_view>;

// Sorted.
constexpr std::string_view keywords[] = {"False", "None",     "True",   "and",    "as",   "break",
                                         "class", "continue", "def",    "elif",   "else", "for",
                                         "from",  "if",       "import", "in",     "is",   "lambda",
                                         "not",   "or",       "pass",   "return", "while"};

// Longest first.
constexpr std::string_view symbols[] = {
    "...", "**=", "//=", "<<=", ">>=", ".==", ".!=", ".<=", ".>=", ".+=", ".-=", ".*=",
    "./=", ".^=", "**",  "//",  "<<",  ">>",  "<=",  ">=",  "==",  "!=",  "+=",  "-=",
    "*=",  "/=",  "%=",  "&=",  "|=",  "^=",  "@=",  "->",  "&&",  "||",  ".+",  ".-",
    ".*",  "./",  ".^",  ".%",  ".&",  ".|",  ".<",  ".>",  ".=",  "@.",  "−"};

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Comparing first bytes alone settles nearly every case, at a fraction of the cost.
bool begins(std::string_view rest, std::string_view word) {
  return !rest.empty() && rest[0] == word[0] && rest.starts_with(word);
}

std::size_t match(std::string_view rest, Choices choices) {
  for (const auto choice : choices) {
    if (begins(rest, choice)) return choice.size();
  }
  return 0;
}

std::size_t space_length(std::string_view rest) {
  const auto c = static_cast<unsigned char>(rest[0]);
  if (c > ' ' && c < 0x80 && c != '\\') return 0;
  return match(rest, {" ", "\t", "\f", "\\\r\n", "\\\n", "\\\r", "\u00A0", "\u2009", "\u200B",
                      "\u202F", "\u3000", "\uFEFF"});
}

std::size_t character_length(std::string_view rest) {
  std::size_t length = 1;
  while (length < rest.size() && (rest[length] & 0xC0) == 0x80) ++length;
  return length;
}

// Any script's letters may be in a name; Unicode's blocks of punctuation and operators may not.
std::size_t letter_length(std::string_view rest) {
  if (rest.empty()) return 0;
  const auto c = static_cast<unsigned char>(rest[0]);
  if (c < 0x80) return c == '_' || is_digit(rest[0]) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
  const auto length = character_length(rest);
  if (c < 0xC3 || c > 0xF4 || length != (c < 0xE0 ? 2U : c < 0xF0 ? 3U : 4U)) return 0;
  const bool subscript = rest.starts_with("\xE2\x82");
  return (c == 0xE2 && !subscript) || space_length(rest) || match(rest, {"×", "÷"}) ? 0 : length;
}

// Takes in trailing letters too, so that the parser can name a bad number whole.
std::size_t number_length(std::string_view rest) {
  const bool based = match(rest, {"0x", "0X", "0b", "0o"});
  bool point = based;
  std::size_t length = 0;
  while (length < rest.size()) {
    const char c = rest[length];
    const bool exponent_sign = !based && (c == '+' || c == '-') && (rest[length - 1] | 0x20) == 'e';
    if (c == '.' && !point) {
      point = true;
    } else if (!exponent_sign && letter_length(rest.substr(length)) != 1) {
      break;
    }
    ++length;
  }
  return length;
}

Token string_token(std::string_view rest) {
  std::size_t at = rest[0] == 'r';
  const auto opening =
      rest.substr(at, match(rest.substr(at), {"\"\"\"", "'''", "\"", "'", "“", "‘"}));
  const bool long_form = opening == "\"\"\"" || opening == "'''";
  const auto closing = opening == "“" ? "”" : opening == "‘" ? "’" : opening;
  for (at += opening.size(); at < rest.size(); at += rest[at] == '\\' ? 2 : 1) {
    if (rest.substr(at).starts_with(closing)) {
      return {TokenKind::string, {}, rest.substr(0, at + closing.size())};
    }
    if (!long_form && (rest[at] == '\n' || rest[at] == '\r')) break;
  }
  return {TokenKind::invalid, {}, rest.substr(0, at)};
}

Token next_token(std::string_view rest) {
  const auto token = [&](TokenKind kind, std::size_t length) {
    return Token{kind, {}, rest.substr(0, length)};
  };
  if (std::string_view("()[],:;").contains(rest[0])) return token(TokenKind::symbol, 1);
  if (const auto length = match(rest, {"\r\n", "\n", "\r"}))
    return token(TokenKind::newline, length);
  if (rest[0] == '#') return token(TokenKind::comment, rest.find_first_of("\r\n"));
  if (match(rest, {"\"", "'", "r\"", "r'", "“", "‘"})) return string_token(rest);
  if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]))) {
    return token(TokenKind::number, number_length(rest));
  }
  std::size_t length = 0;
  while (const auto letter = letter_length(rest.substr(length))) length += letter;
  if (length > 0) {
    const bool reserved = std::ranges::binary_search(keywords, rest.substr(0, length));
    return token(reserved ? TokenKind::keyword : TokenKind::name, length);
  }
  for (const auto symbol : symbols) {
    if (begins(rest, symbol)) return token(TokenKind::symbol, symbol.size());
  }
  if (std::string_view("+-*/%&|^~@<>=.").contains(rest[0])) return token(TokenKind::symbol, 1);
  return token(TokenKind::invalid, character_length(rest));
}

}  // namespace

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  std::uint32_t at = 0;
  while (at < text.size()) {
    if (const auto space = space_length(text.substr(at))) {
      at += space;
      continue;
    }
    Token token = next_token(text.substr(at));
    token.span = {at, static_cast<std::uint32_t>(at + token.text.size())};
    at = token.span.end;
    tokens.push_back(token);
  }
  tokens.push_back({TokenKind::end, {at, at}, {}});
  return tokens;
}

}  // namespace texelscope::language
