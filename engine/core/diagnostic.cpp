// Positions, and diagnostics as a terminal shows them.
#include "engine/core/diagnostic.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace texelscope {
namespace {

constexpr std::size_t excerpt_before = 50;
constexpr std::size_t excerpt_after = 70;

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

std::size_t characters(std::string_view text) {
  return text.size() - std::ranges::count_if(text, continues_character);
}

std::size_t line_start(std::string_view text, std::size_t offset) {
  const auto newline = text.substr(0, offset).find_last_of("\r\n");
  if (newline != std::string_view::npos) return newline + 1;
  return text.starts_with("\xEF\xBB\xBF") && offset >= 3 ? 3 : 0;
}

}  // namespace

Position position_of(std::string_view text, std::uint32_t offset) {
  const auto before = text.substr(0, offset);
  int line = 1;
  for (std::size_t i = 0; i < before.size(); ++i) {
    line += before[i] == '\n' || (before[i] == '\r' && text.substr(i + 1, 1) != "\n");
  }
  return {line, static_cast<int>(characters(before.substr(line_start(text, before.size())))) + 1};
}

std::string render(const Diagnostic& diagnostic, std::string_view text, std::string_view name,
                   std::string_view severity) {
  std::string out;
  if (diagnostic.span) {
    const std::size_t begin = std::min<std::size_t>(diagnostic.span->begin, text.size());
    const auto [line, column] = position_of(text, begin);
    const auto start = line_start(text, begin);
    const auto stop = std::min(text.find_first_of("\r\n", begin), text.size());
    auto first = begin - std::min(begin - start, excerpt_before);
    auto last = std::min(stop, begin + excerpt_after);
    while (first > start && continues_character(text[first])) --first;
    while (last < stop && continues_character(text[last])) ++last;
    const auto end = std::clamp<std::size_t>(diagnostic.span->end, begin, last);

    std::string excerpt(text.substr(first, last - first));
    std::ranges::replace_if(excerpt, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
    const std::string_view lead = first > start ? "..." : "";
    out = fmt::format(
        "{}:{}:{}: {}: {}\n  {}{}{}\n  {}{}\n", name, line, column, severity, diagnostic.message,
        lead, excerpt, last < stop ? "..." : "",
        std::string(lead.size() + characters(text.substr(first, begin - first)), ' '),
        std::string(std::max<std::size_t>(1, characters(text.substr(begin, end - begin))), '^'));
  } else {
    out = fmt::format("{}: {}\n", severity, diagnostic.message);
  }
  if (!diagnostic.hint.empty()) out += fmt::format("  hint: {}\n", diagnostic.hint);
  return out;
}

Error::Error(Diagnostic diagnostic)
    : std::runtime_error(diagnostic.hint.empty() ? diagnostic.message
                                                 : diagnostic.message + "; " + diagnostic.hint),
      diagnostic_(std::move(diagnostic)) {}

Error::Error(std::string message, std::string hint, std::optional<Span> span)
    : Error(Diagnostic{std::move(message), std::move(hint), span}) {}

}  // namespace texelscope
