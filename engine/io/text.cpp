// Splitting and parsing that ignore the locale.
#include "engine/io/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "engine/core/diagnostic.h"

namespace texelscope::io {
namespace {

bool is_space(char c) { return c == ' ' || c == '\t'; }

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
    if (text.starts_with(no_break_space)) text.remove_prefix(2);
    if (text.ends_with(no_break_space)) text.remove_suffix(2);
  }
  return text;
}

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string extension_of(const std::filesystem::path& path) {
  return lowercase(path.extension().native());
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t limit = 40;
  return fmt::format("{:?}{}", text.substr(0, limit), text.size() > limit ? "..." : "");
}

void split_words(std::string_view line, std::vector<std::string_view>& words) {
  words.clear();
  for (line = trimmed(line); !line.empty(); line = trimmed(line.substr(words.back().size()))) {
    words.emplace_back(line.begin(), std::ranges::find_if(line, is_space));
  }
}

std::optional<double> parse_number(std::string_view text) {
  constexpr std::string_view minus_sign = "\xE2\x88\x92";
  const bool negate = text.starts_with(minus_sign);
  if (negate || text.starts_with('+')) {
    text.remove_prefix(negate ? minus_sign.size() : 1);
    if (text.starts_with('-')) return std::nullopt;
  }
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return negate ? -value : value;
}

Lines::Lines(std::string_view text) : rest_(text) {
  if (text.contains('\0')) {
    throw Error("it is binary data or UTF-16, not UTF-8 text", "save it as UTF-8 text");
  }
  if (rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
}

std::optional<std::string_view> Lines::next(Tabs tabs) {
  while (!rest_.empty()) {
    const std::string_view line(
        rest_.begin(), std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; }));
    rest_.remove_prefix(line.size());
    if (!rest_.empty()) rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
    ++number_;
    if (!trimmed(line).empty() || (tabs == Tabs::count && line.contains('\t'))) return line;
  }
  return std::nullopt;
}

}  // namespace texelscope::io
