// Lines, excerpts and comments.
#include "engine/inspect/text.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/language/lexer.h"

namespace texelscope::inspect {

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    auto line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    lines.push_back(line);
  }
  return lines;
}

std::string excerpt(std::string_view text, Span span, std::size_t most) {
  constexpr std::uint32_t longest_read = 2000;
  std::string joined;
  std::uint32_t done = 0;
  for (const auto& token :
       language::tokenize(text.substr(span.begin, std::min(span.end - span.begin, longest_read)))) {
    using enum language::TokenKind;
    if (token.kind == comment || token.kind == newline || token.text.empty()) continue;
    if (token.span.begin > done && !joined.empty()) joined += ' ';
    joined += token.text;
    done = token.span.end;
  }
  std::vector<std::size_t> starts;  // of characters
  for (std::size_t i = 0; i < joined.size(); ++i) {
    if ((joined[i] & 0xC0) != 0x80) starts.push_back(i);
  }
  if (starts.size() <= most) return joined;
  // Both ends stay: expressions that nest tend to share one of them.
  const auto tail = (most - 3) / 2;
  return joined.substr(0, starts[most - 3 - tail]) + "..." +
         joined.substr(starts[starts.size() - tail]);
}

std::string comment_text(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    safe += c == '\t'                   ? "    "
            : byte < ' ' || byte >= 127 ? fmt::format("\\x{:02X}", byte)
                                        : std::string(1, c);
  }
  safe.erase(safe.find_last_not_of(' ') + 1);
  // A backslash, or its trigraph, would take the next line into the comment.
  if (safe.ends_with('\\') || safe.ends_with("?\?/")) safe += " ...";
  return safe;
}

LineIndex::LineIndex(std::string_view text) : starts_{0} {
  for (std::uint32_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\n') starts_.push_back(i + 1);
  }
}

int LineIndex::line_at(std::uint32_t offset) const {
  return static_cast<int>(std::ranges::upper_bound(starts_, offset) - starts_.begin()) - 1;
}

}  // namespace texelscope::inspect
