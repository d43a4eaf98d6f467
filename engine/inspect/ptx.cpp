// The tokenizer and the parser. Neither recurses, so blocks may nest to any depth.
#include "engine/inspect/ptx.h"

#include <algorithm>
#include <charconv>
#include <initializer_list>
#include <utility>

namespace texelscope::inspect::ptx {
namespace {

using Kind = Statement::Kind;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
}
bool is_name_part(char c) { return is_letter(c) || is_digit(c); }

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::contains(choices, text);
}

bool is_trivia(const Token& token) { return token.kind <= TokenKind::comment; }

// The kind and the length of the token at the start of `rest`.
std::pair<TokenKind, std::size_t> scan(std::string_view rest) {
  const auto at = [&](std::size_t i) { return i < rest.size() ? rest[i] : '\0'; };
  const auto name_end = [&](bool dotted) {
    std::size_t end = 1;
    while (true) {
      if (is_name_part(at(end)) || (dotted && at(end) == '.' && is_name_part(at(end + 1)))) {
        ++end;
      } else if (at(end) == ':' && at(end + 1) == ':') {
        end += 2;
      } else {
        return end;
      }
    }
  };
  const char first = rest[0];
  if (first == '\n') return {TokenKind::newline, 1};
  if (const auto end = rest.find_first_not_of(" \t\r\f\v"); end != 0)
    return {TokenKind::space, end};
  if (rest.starts_with("//")) return {TokenKind::comment, rest.find('\n')};
  if (rest.starts_with("/*"))
    return {TokenKind::comment, std::min(rest.find("*/", 2), rest.size()) + 2};
  if (first == '"') {
    std::size_t end = 1;
    while (end < rest.size() && rest[end] != '"' && rest[end] != '\n')
      end += rest[end] == '\\' && at(end + 1) != '\n' ? 2 : 1;
    return at(end) == '"' ? std::pair(TokenKind::string, end + 1)
                          : std::pair(TokenKind::other, end);
  }
  if (is_digit(first)) return {TokenKind::number, name_end(true)};
  if (is_letter(first)) return {TokenKind::word, name_end(true)};
  if (first == '%' && is_name_part(at(1))) return {TokenKind::reg, name_end(true)};
  if (first == '.' && is_letter(at(1))) return {TokenKind::directive, name_end(false)};
  if (first > ' ' && first < '\x7F') return {TokenKind::symbol, 1};
  std::size_t end = 1;
  while (static_cast<unsigned char>(at(end)) >= 0x80) ++end;
  return {TokenKind::other, end};
}

class Parser {
 public:
  explicit Parser(Module& module) : tokens_(module.tokens), statements_(module.statements) {}

  void run() {
    while ((at_ = skip(at_)) < tokens_.size()) statement();
    while (!open_.empty()) close();
  }

 private:
  std::size_t skip(std::size_t index) const {
    while (index < tokens_.size() && is_trivia(tokens_[index])) ++index;
    return index;
  }
  std::string_view text(std::size_t index) const {
    return index < tokens_.size() ? tokens_[index].text : "";
  }
  bool is_inside(Kind kind) const { return !open_.empty() && statements_[open_[0]].kind == kind; }

  // Adds the statement from the token in hand to `last`.
  void add(Kind kind, std::size_t last, std::string_view name = {}) {
    statements_.push_back({kind, at_, last + 1, open_.empty() ? -1 : open_.back(), name});
    at_ = taken_ = last + 1;
    if (kind == Kind::function || kind == Kind::scope || kind == Kind::section)
      open_.push_back(static_cast<int>(statements_.size() - 1));
  }

  void close() {
    statements_[open_.back()].end = taken_;
    open_.pop_back();
  }

  // The last token of this line, or the last before a brace that may close a block.
  std::size_t end_of_line() const {
    std::size_t last = at_;
    for (auto next = skip(last + 1);
         next < tokens_.size() && tokens_[next].line == tokens_[at_].line &&
         (open_.empty() || text(next) != "}");
         next = skip(next + 1)) {
      last = next;
    }
    return last;
  }

  void statement() {
    const Token& first = tokens_[at_];
    const auto second = skip(at_ + 1);
    const bool directive = first.kind == TokenKind::directive;
    // These cannot be inside a block, so one that lacks its brace does not swallow the rest.
    if (is_one_of(first.text, {".visible", ".entry", ".func", ".section"})) {
      while (!open_.empty()) close();
    }
    if (first.text == "}" && !open_.empty()) {
      taken_ = ++at_;
      close();
    } else if (first.text == "{" && is_inside(Kind::function)) {
      add(Kind::scope, at_);
    } else if (first.kind == TokenKind::word && text(second) == ":") {
      add(Kind::label, second, first.text);
    } else if (first.text == ".section" && text(skip(second + 1)) == "{") {
      add(Kind::section, skip(second + 1), text(second));
    } else if ((directive && is_inside(Kind::section)) ||
               is_one_of(first.text, {".version", ".target", ".address_size", ".loc", ".file"})) {
      add(Kind::directive, end_of_line(), first.text);
    } else if (directive) {
      declaration();
    } else if (is_inside(Kind::function) && (first.kind == TokenKind::word || first.text == "@")) {
      instruction();
    } else {
      add(Kind::text, end_of_line());
    }
  }

  // Whether a statement that has not ended at `last` may go on to `next`, on a later line.
  bool continues(std::size_t last, std::size_t next) const {
    return tokens_[last].line == tokens_[next].line ||
           is_one_of(text(last), {",", "(", "{", "="}) ||
           is_one_of(text(next), {",", "(", ")", ";"});
  }

  void instruction() {
    std::string_view opcode;
    int braces = 0;  // of vector operands
    std::size_t last = at_;
    for (auto i = at_; i < tokens_.size(); last = i, i = skip(i + 1)) {
      const bool after_opcode = text(last).data() == opcode.data() && opcode.starts_with("call");
      if (!continues(last, i) && !after_opcode) break;
      if (text(i) == ";") return add(opcode.empty() ? Kind::text : Kind::instruction, i, opcode);
      braces += (text(i) == "{") - (text(i) == "}");
      if (braces < 0) break;
      const bool guard = text(last) == "@" || text(last) == "!";
      if (opcode.empty() && !guard && tokens_[i].kind == TokenKind::word) opcode = text(i);
    }
    add(Kind::text, last);
  }

  void declaration() {
    std::string_view name;
    bool function = false;
    bool pragma = false;  // between a function's parameters and its body, with its own semicolon
    bool initializer = false;
    int parentheses = 0;
    int braces = 0;
    std::size_t last = at_;
    for (auto i = at_; i < tokens_.size(); last = i, i = skip(i + 1)) {
      const auto word = text(i);
      const bool header = is_one_of(word, {".entry", ".func"});
      const bool linked = is_one_of(text(last), {".visible", ".extern", ".weak"});
      if (i != at_ && (word == ".visible" || (header && !linked))) break;
      if (!function && braces == 0 && !continues(last, i) && !header) break;
      function |= header;
      pragma |= function && word == ".pragma";
      parentheses += (word == "(") - (word == ")");
      if (name.empty() && parentheses == 0 && tokens_[i].kind == TokenKind::word) name = word;
      if (word == ";" && !std::exchange(pragma, false)) {
        if (function) return add(Kind::prototype, i, name);
        return initializer ? add(Kind::initializer, i, name) : add(Kind::directive, i, text(at_));
      }
      if (word == "{" && function) return add(Kind::function, i, name);
      if (word == "{" && !initializer && text(last) != "=") break;
      initializer |= word == "{";
      braces += (word == "{") - (word == "}");
      if (braces < 0) break;
    }
    add(Kind::text, last);
  }

  const std::vector<Token>& tokens_;
  std::vector<Statement>& statements_;
  std::vector<int> open_;  // blocks, outermost first
  std::size_t at_ = 0;
  std::size_t taken_ = 0;  // one past the last token that a statement holds
};

}  // namespace

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  for (int line = 0; !text.empty();) {
    const auto [kind, length] = scan(text);
    const auto piece = text.substr(0, length);
    tokens.push_back({kind, line, piece});
    line += static_cast<int>(std::ranges::count(piece, '\n'));
    text.remove_prefix(piece.size());
  }
  return tokens;
}

std::string_view Module::text_of(const Statement& statement) const {
  return {tokens[statement.begin].text.begin(), tokens[statement.end - 1].text.end()};
}

std::vector<Token> Module::tokens_of(const Statement& statement) const {
  std::vector<Token> kept;
  for (auto i = statement.begin; i < statement.end; ++i) {
    if (!is_trivia(tokens[i])) kept.push_back(tokens[i]);
  }
  return kept;
}

std::optional<LineDirective> Module::line_directive(const Statement& statement) const {
  if (statement.kind != Kind::directive || statement.name != ".loc") return std::nullopt;
  const auto words = tokens_of(statement);
  const auto after = [&](std::size_t index) -> std::optional<Location> {
    Location location;
    for (int* field : {&location.file, &location.line, &location.column}) {
      if (++index >= words.size()) return std::nullopt;
      const auto digits = words[index].text;
      if (std::from_chars(digits.begin(), digits.end(), *field).ec != std::errc())
        return std::nullopt;
    }
    return location;
  };
  const auto at = after(0);
  if (!at) return std::nullopt;
  return LineDirective{*at,
                       after(std::ranges::find(words, "inlined_at", &Token::text) - words.begin())};
}

Module parse(std::string_view text) {
  Module module{tokenize(text)};
  Parser(module).run();
  return module;
}

}  // namespace texelscope::inspect::ptx
