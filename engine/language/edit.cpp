// Text edits that work on tokens, so that strings and comments cannot mislead them.
#include "engine/language/edit.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>
#include <vector>

#include "engine/language/lexer.h"

namespace texelscope::language {

std::vector<CallArgument> arguments_of(std::string_view text, Span call) {
  auto tokens = tokenize(text.substr(call.begin, call.end - call.begin));
  std::erase_if(tokens, [](const Token& token) { return token.kind >= TokenKind::comment; });
  std::vector<CallArgument> arguments;
  int depth = 0;
  bool starts = false;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const auto symbol = tokens[i].text;
    depth -= symbol == ")" || symbol == "]";
    if (depth == 1 && symbol == ",") {
      starts = true;
    } else if (depth > 0) {
      if (std::exchange(starts, false)) {
        const bool named = i + 2 < tokens.size() && tokens[i + 1].text == "=";
        arguments.push_back({named ? symbol : "",
                             {call.begin + tokens[i].span.begin, 0},
                             call.begin + tokens[named ? i + 2 : i].span.begin});
      }
      arguments.back().whole.end = call.begin + tokens[i].span.end;
    }
    if ((symbol == "(" || symbol == "[") && depth++ == 0) {
      arguments.clear();
      starts = true;
    }
  }
  return arguments;
}

std::string replace(std::string_view text, Span span, std::string_view with) {
  return std::string(text).replace(span.begin, span.end - span.begin, with);
}

std::string set_keyword(std::string_view text, Span call, std::string_view keyword,
                        std::string_view value) {
  const auto arguments = arguments_of(text, call);
  for (const auto& argument : arguments) {
    if (argument.keyword == keyword) {
      return replace(text, {argument.value_begin, argument.whole.end}, value);
    }
  }
  const auto at = arguments.empty() ? call.end - 1 : arguments.back().whole.end;
  return replace(text, {at, at},
                 fmt::format("{}{}={}", arguments.empty() ? "" : ", ", keyword, value));
}

std::string remove_keyword(std::string_view text, Span call, std::string_view keyword) {
  const auto arguments = arguments_of(text, call);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].keyword != keyword) continue;
    Span gone = arguments[i].whole;
    if (i == 0) {
      gone.end = arguments.size() > 1 ? arguments[1].whole.begin : call.end - 1;
    } else if (const auto before = arguments[i - 1].whole.end;
               !text.substr(before, gone.begin - before).contains('#')) {
      gone.begin = before;
    } else if (const auto after = text.find_first_not_of(' ', gone.end); text[after] == ',') {
      gone.end = after + 1;  // the comma before it stays, with the comment
    }
    return replace(text, gone, "");
  }
  return std::string(text);
}

std::string quote(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    const auto byte = static_cast<unsigned char>(c);
    quoted += byte < ' ' ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
  }
  return quoted + '"';
}

std::string literal(std::span<const double> values, bool as_tuple) {
  if (!as_tuple) return fmt::format("{}", values.front());
  return fmt::format("({}{})", fmt::join(values, ", "), values.size() == 1 ? "," : "");
}

}  // namespace texelscope::language
