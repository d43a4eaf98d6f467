// Python's expressions, and Julia's dotted spellings of them, by precedence climbing.
#include "engine/language/expression_parser.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "engine/language/literals.h"
#include "engine/language/parser.h"

namespace texelscope::language {
namespace {

constexpr int not_level = 3;
constexpr std::pair<std::string_view, int> precedences[] = {
    {"or", 1}, {"and", 2}, {"<", 4},  {">", 4},   {"<=", 4}, {">=", 4}, {"==", 4},
    {"!=", 4}, {"|", 5},   {"^", 6},  {"&", 7},   {"<<", 8}, {">>", 8}, {"+", 9},
    {"-", 9},  {"*", 10},  {"/", 10}, {"//", 10}, {"%", 10}, {"@", 10}};

[[noreturn]] void refuse_character(const Token& token) {
  const auto first = static_cast<unsigned char>(token.text[0]);
  if (token.text.find_first_of("\"'") <= 1 || token.text.starts_with("“") ||
      token.text.starts_with("‘")) {
    throw Error("this string has no closing quote", "end it on the same line", token.span);
  }
  if (first < ' ' || first == 0x7F || (first >= 0x80 && (token.text.size() == 1 || first < 0xC2))) {
    throw Error(fmt::format("the byte 0x{:02X} is not UTF-8 text", first),
                "save the script as UTF-8", token.span);
  }
  throw Error(fmt::format("`{:.4}` has no meaning here", token.text),
              first == '?'   ? "choose with where(condition, a, b)"
              : first == '!' ? "negate a mask with `~`"
              : first == '{' ? "a block starts with `:` and is indented, as in Python"
                             : "remove it, or start a comment with `#`",
              token.span);
}

}  // namespace

ExpressionParser::ExpressionParser(std::string_view text, Room room) : text_(text), room_(room) {
  if (text.size() > max_script_bytes) {
    throw Error(fmt::format("the script is larger than {} MiB", max_script_bytes >> 20),
                "keep data in a .npy or .csv file, and load it", Span{});
  }
  std::vector<Token> open;
  for (const Token& token : tokenize(text)) {
    if (token.kind == TokenKind::invalid) refuse_character(token);
    if (token.text == "(" || token.text == "[") open.push_back(token);
    if (token.text == ")" || token.text == "]") {
      if (open.empty() || (open.back().text == "(") != (token.text == ")")) {
        throw Error(
            fmt::format("this `{}` closes nothing", token.text),
            open.empty() ? "remove it" : fmt::format("a `{}` is still open", open.back().text),
            token.span);
      }
      open.pop_back();
    }
    if (token.kind == TokenKind::comment) continue;
    if (token.kind != TokenKind::newline || open.empty()) tokens_.push_back(token);
  }
  if (!open.empty()) {
    throw Error(fmt::format("this `{}` is never closed", open.back().text),
                open.back().text == "(" ? "add a `)`" : "add a `]`", open.back().span);
  }
}

void ExpressionParser::Nesting::deepen() {
  parser_.room_.require(++parser_.depth_);
  if (parser_.depth_ <= max_nesting) return;
  throw Error(fmt::format("nesting is deeper than the limit of {}", max_nesting),
              "give the inner parts names", parser_.peek().span);
}

const Token& ExpressionParser::peek(std::size_t ahead) const {
  return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

const Token& ExpressionParser::take() {
  const Token& token = peek();
  next_ += token.kind != TokenKind::end;
  return token;
}

std::string_view ExpressionParser::spelling() const {
  const auto text = peek().text;
  if (peek().kind != TokenKind::symbol || (text.size() == 1 && !julia_)) return text;
  if (text == "−") return "-";
  if (text == ".^" || (julia_ && text == "^")) return "**";
  const bool dotted = text.size() > 1 && text[0] == '.' && text != "..." && text != ".=";
  return dotted && precedence() > 0 ? text.substr(1) : text;
}

int ExpressionParser::precedence() const {
  auto text = peek().text;
  if (text.empty() || std::string_view(")],:;\n").contains(text[0])) return 0;
  if (text == ".^" || (julia_ && text == "^")) return 0;
  if (text == "−") text = "-";
  if (text.starts_with('.')) text.remove_prefix(1);
  const auto* found =
      std::ranges::find(precedences, text, &std::pair<std::string_view, int>::first);
  return found == std::end(precedences) ? 0 : found->second;
}

bool ExpressionParser::at(std::string_view text) const {
  const auto next = spelling();
  return next.size() == text.size() && next[0] == text[0] && next == text;
}

bool ExpressionParser::accept(std::string_view text) {
  if (!at(text)) return false;
  take();
  return true;
}

void ExpressionParser::expect(std::string_view text) {
  if (!accept(text)) unexpected(fmt::format("`{}`", text));
}

std::string ExpressionParser::name() {
  if (peek().kind != TokenKind::name) unexpected("a name");
  return std::string(take().text);
}

void ExpressionParser::unexpected(std::string_view wanted) const {
  const Token& token = peek();
  const auto found = token.kind == TokenKind::end       ? "the end of the script"
                     : token.kind == TokenKind::newline ? "the end of the line"
                                                        : fmt::format("`{:.30}`", token.text);
  const char* hint = at("&&") || at("||") ? "combine masks with `&` and `|`"
                     : at("//")           ? "a comment starts with `#`"
                     : at("lambda")       ? "lambda is not part of the language: use def"
                     : at("for")          ? "put a comprehension in square brackets"
                     : at("is")           ? "compare with `==`"
                     : at("=")            ? "compare with `==`"
                     : token.kind == TokenKind::name || token.kind == TokenKind::number
                         ? "an operator or a comma may be missing before it"
                         : "";
  throw Error(fmt::format("expected {}, but found {}", wanted, found), hint, token.span);
}

Span ExpressionParser::since(std::uint32_t begin) const {
  return {begin, next_ > 0 ? std::max(begin, tokens_[next_ - 1].span.end) : begin};
}

Expression ExpressionParser::make(Form form, std::uint32_t begin, std::string text) const {
  return {.form = form, .span = since(begin), .text = std::move(text)};
}

Expression ExpressionParser::expressions() {
  const auto begin = peek().span.begin;
  Expression first = item();
  if (!at(",")) return first;
  Expression tuple{.form = Form::tuple};
  tuple.children.push_back(std::move(first));
  while (accept(",") && peek().kind < TokenKind::newline && !at("=") && !at(";") && !at(":")) {
    tuple.children.push_back(item());
  }
  tuple.span = since(begin);
  return tuple;
}

Expression ExpressionParser::loop_target() {
  Expression tuple = make(Form::tuple, peek().span.begin);
  do {
    tuple.children.push_back(postfix());
  } while (accept(","));
  tuple.span = since(tuple.span.begin);
  return tuple.children.size() == 1 ? std::move(tuple.children[0]) : std::move(tuple);
}

Expression ExpressionParser::item() {
  const auto begin = peek().span.begin;
  if (!accept("*")) return expression();
  Expression inner = expression();
  Expression starred = make(Form::starred, begin);
  starred.children.push_back(std::move(inner));
  return starred;
}

Expression ExpressionParser::expression() {
  const auto begin = peek().span.begin;
  Expression value = binary(1);
  if (!accept("if")) return value;
  Nesting nesting(*this);
  nesting.deepen();
  Expression choice{.form = Form::conditional};
  choice.children.push_back(binary(1));
  choice.children.push_back(std::move(value));
  expect("else");
  choice.children.push_back(expression());
  choice.span = since(begin);
  return choice;
}

Expression ExpressionParser::binary(int level) {
  const auto begin = peek().span.begin;
  Expression left;
  if (level <= not_level && accept("not")) {
    Nesting nesting(*this);
    nesting.deepen();
    left = {.form = Form::unary, .text = "not"};
    left.children.push_back(binary(not_level));
    left.span = since(begin);
  } else {
    left = unary();
  }
  while (precedence() >= level) {
    const int here = precedence();
    Expression chain{.form = Form::chain};
    chain.children.push_back(std::move(left));
    while (precedence() == here) {
      chain.operators.emplace_back(spelling());
      chain.dotted |= take().text.starts_with('.') || julia_;
      chain.children.push_back(binary(here + 1));
    }
    chain.span = since(begin);
    left = std::move(chain);
  }
  return left;
}

Expression ExpressionParser::unary() {
  const auto begin = peek().span.begin;
  Nesting nesting(*this);
  while (accept("@.")) julia_ = true;
  Expression result;
  if (at("-") || at("+") || at("~")) {
    nesting.deepen();
    result = {.form = Form::unary, .text = std::string(spelling())};
    take();
  } else {
    Expression base = postfix();
    if (!accept("**")) return base;
    nesting.deepen();
    result = {.form = Form::chain, .operators = {"**"}};
    result.children.push_back(std::move(base));
  }
  result.children.push_back(unary());
  result.span = since(begin);
  return result;
}

Expression ExpressionParser::postfix() {
  const auto begin = peek().span.begin;
  Nesting nesting(*this);
  Expression value = atom();
  while (at("(") || at("[") || at(".")) {
    nesting.deepen();
    Expression outer;
    outer.children.push_back(std::move(value));
    if (accept("[")) {
      outer.form = Form::subscript;
      outer.children.push_back(subscript());
    } else if (accept(".") && !at("(")) {
      outer.form = Form::attribute;
      outer.text = name();
    } else {
      outer.form = Form::call;
      for (take(); !accept(")");) {
        outer.children.push_back(argument());
        if (!accept(",") && !at(")")) unexpected("`,` or `)`");
      }
    }
    outer.span = since(begin);
    value = std::move(outer);
  }
  return value;
}

Expression ExpressionParser::argument() {
  if (peek().kind != TokenKind::name || peek(1).text != "=") return item();
  Expression keyword{.form = Form::keyword, .span = peek().span, .text = name()};
  take();
  keyword.children.push_back(expression());
  keyword.span = since(keyword.span.begin);
  return keyword;
}

Expression ExpressionParser::subscript() {
  const auto begin = peek().span.begin;
  Expression index = slice();
  if (at(",")) {
    Expression tuple{.form = Form::tuple};
    tuple.children.push_back(std::move(index));
    while (accept(",") && !at("]")) tuple.children.push_back(slice());
    tuple.span = since(begin);
    index = std::move(tuple);
  }
  expect("]");
  return index;
}

Expression ExpressionParser::slice() {
  const auto begin = peek().span.begin;
  const auto part = [&] {
    return at(":") || at(",") || at("]") ? make(Form::none, begin) : expression();
  };
  Expression start = at(":") ? part() : item();
  if (!accept(":")) return start;
  Expression range{.form = Form::slice};
  range.children.push_back(std::move(start));
  range.children.push_back(part());
  range.children.push_back(accept(":") ? part() : make(Form::none, begin));
  range.span = since(begin);
  return range;
}

Expression ExpressionParser::atom() {
  const auto begin = peek().span.begin;
  if (peek().kind == TokenKind::number) return number_literal(take());
  if (peek().kind == TokenKind::string) return string_literal(take());
  if (peek().kind == TokenKind::name) return make(Form::name, begin, name());
  if (at("(")) return bracketed(Form::tuple, ")");
  if (at("[")) return bracketed(Form::list, "]");
  if (accept("None")) return make(Form::none, begin);
  if (accept("...")) return make(Form::ellipsis, begin);
  if (!at("True") && !at("False")) unexpected("a value");
  const Token& truth = take();
  return {.form = Form::number,
          .span = truth.span,
          .number = graph::Scalar::of(truth.text == "True"),
          .type = DType::boolean};
}

Expression ExpressionParser::bracketed(Form form, std::string_view closing) {
  Nesting nesting(*this);
  nesting.deepen();
  const auto begin = take().span.begin;
  Expression group{.form = form};
  bool comma = false;
  while (!accept(closing)) {
    group.children.push_back(item());
    if (form == Form::list && !comma && accept("for")) {
      group.form = Form::comprehension;
      group.children.push_back(loop_target());
      expect("in");
      group.children.push_back(binary(1));
      expect(closing);
      break;
    }
    if (accept(",")) {
      comma = true;
    } else if (!at(closing)) {
      unexpected(fmt::format("`,` or `{}`", closing));
    }
  }
  if (form == Form::tuple && group.children.size() == 1 && !comma) {
    return std::move(group.children[0]);
  }
  group.span = since(begin);
  return group;
}

}  // namespace texelscope::language
