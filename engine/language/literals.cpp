// Numbers and strings, as Python reads them.
#include "engine/language/literals.h"

#include <fmt/format.h>

#include <charconv>
#include <clocale>
#include <cstdlib>
#include <limits>

namespace texelscope::language {

Expression number_literal(const Token& token) {
  std::string digits(token.text);
  std::erase(digits, '_');
  const char* end = digits.data() + digits.size();
  const char prefix =
      digits.size() > 2 && digits[0] == '0' ? static_cast<char>(digits[1] | 0x20) : ' ';
  const int base = prefix == 'x' ? 16 : prefix == 'o' ? 8 : prefix == 'b' ? 2 : 10;

  Expression number{.form = Form::number, .span = token.span};
  std::uint64_t whole = 0;
  if (const auto read = std::from_chars(digits.data() + (base == 10 ? 0 : 2), end, whole, base);
      read.ptr == end) {
    if (read.ec != std::errc{}) {
      throw Error("this integer does not fit in 64 bits", "write it as a float, such as 1e30",
                  token.span);
    }
    number.number = graph::Scalar::of(whole);
    if (whole > std::numeric_limits<std::int64_t>::max()) number.type = DType::uint64;
    return number;
  }
  static const locale_t plain = newlocale(LC_NUMERIC_MASK, "C", nullptr);
  char* stop = nullptr;
  number.number = graph::Scalar::of(strtod_l(digits.c_str(), &stop, plain));
  number.type = DType::float64;
  if (stop == end && base == 10) return number;
  const auto good = std::string_view(digits.c_str(), stop).substr(0, 30);
  throw Error(fmt::format("`{:.40}` is not a number", token.text),
              *stop == 'f' ? fmt::format("write {0} or float32({0})", good)
                           : "a product needs `*`, and a name cannot start with a digit",
              token.span);
}

Expression string_literal(const Token& token) {
  auto text = token.text;
  const bool raw = text.starts_with('r');
  text.remove_prefix(raw);
  const bool wide = text.starts_with("\"\"\"") || text.starts_with("'''") || text[0] == '\xE2';
  const std::size_t quotes = wide ? 3 : 1;  // a typographic quote is three bytes too
  text = text.substr(quotes, text.size() - 2 * quotes);

  Expression string{.form = Form::string, .span = token.span};
  constexpr std::string_view escapes = "nrt\\'\"";
  constexpr std::string_view meanings = "\n\r\t\\'\"";
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool escaped = !raw && text[at] == '\\' && at + 1 < text.size();
    unsigned char byte = 0;
    if (escaped && escapes.contains(text[at + 1])) {
      string.text += meanings[escapes.find(text[++at])];
    } else if (escaped && text[at + 1] == 'x' && at + 3 < text.size() &&
               std::from_chars(&text[at + 2], &text[at + 3] + 1, byte, 16).ptr ==
                   &text[at + 3] + 1) {
      string.text += static_cast<char>(byte);
      at += 3;
    } else {
      string.text += text[at];
    }
  }
  return string;
}

}  // namespace texelscope::language
