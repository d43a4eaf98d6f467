#include "app/ui/script_layout.h"

#include <algorithm>

#include "app/document/typing.h"
#include "engine/language/lexer.h"

namespace texelscope::ui {
namespace {

using language::TokenKind;

using Syntax = ScriptLayout::Syntax;

Syntax role_of(const language::Token& token, std::string_view next, bool in_call) {
  switch (token.kind) {
    case TokenKind::keyword: return Syntax::keyword;
    case TokenKind::number: return Syntax::number;
    case TokenKind::string: return Syntax::string;
    case TokenKind::comment: return Syntax::comment;
    case TokenKind::symbol: return Syntax::symbol;
    case TokenKind::invalid: return Syntax::invalid;
    default: break;
  }
  if (next == "(") return Syntax::function;
  if (next == "=" && in_call) return Syntax::option;
  const auto* help = document::help_for(token.text);
  return help && help->signature == help->name ? Syntax::built_in : Syntax::plain;
}

std::vector<Syntax> roles_of_bytes(std::string_view text) {
  std::vector<Syntax> roles(text.size(), Syntax::plain);
  const auto tokens = language::tokenize(text);
  for (std::size_t i = 0, depth = 0; i + 1 < tokens.size(); ++i) {
    const language::Token& token = tokens[i];
    if (token.text == "(") ++depth;
    if (token.text == ")" && depth > 0) --depth;
    std::fill(roles.begin() + token.span.begin, roles.begin() + token.span.end,
              role_of(token, tokens[i + 1].text, depth > 0));
  }
  return roles;
}

int width_of(std::string_view text) {
  int width = 0;
  for (const char byte : text) width += columns_of(byte);
  return width;
}

/// How many bytes of `text` go on a row: up to a comma if one is near the end, else up to a space.
std::size_t wrap(std::string_view text, int columns) {
  std::size_t fits = 0;
  for (int used = 0; fits < text.size() && (used += columns_of(text[fits])) <= columns;) ++fits;
  if (fits == text.size()) return fits;
  for (const std::string_view mark : {", ", " "}) {
    const std::size_t at = text.substr(0, fits).rfind(mark);
    if (at != std::string_view::npos && at > fits * (mark == " " ? 1 : 2) / 3)
      return at + mark.size();
  }
  return fits;
}

struct Message {
  std::size_t at;
  std::string text;
  ImU32 colour;
};

}  // namespace

ScriptLayout::ScriptLayout(std::string script, const document::Result& result, int columns)
    : text(std::move(script)), roles(roles_of_bytes(text)) {
  columns = std::max(columns, 16);
  std::vector<Message> messages;
  const auto report = [&](const Diagnostic& what, std::string_view then, ImU32 colour) {
    std::size_t at = text.size();
    if (what.span) {
      const document::TextChange change(then, text);
      at = std::min(change.nearest(what.span->begin), text.size());
      underlines.push_back(
          {at, std::clamp(change.nearest(what.span->end), at, text.size()), colour});
    }
    messages.push_back({at, what.message, colour});
    if (!what.hint.empty()) messages.push_back({at, what.hint, colour::faded(colour, 190)});
  };
  if (result.error && result.error->span) report(*result.error, result.error_text, colour::error);

  std::vector<std::pair<std::size_t, Tag>> waiting;  // each with where its statement starts
  if (result.program) {
    const Program& program = *result.program;
    for (const Diagnostic& warning : program.warnings()) {
      report(warning, program.text(), colour::warning);
    }
    const document::TextChange change(program.text(), text);
    for (int i = 0; i < std::ssize(program.variables()); ++i) {
      const Variable& variable = program.variables()[i];
      const auto start = change.map(variable.statement.begin);
      const auto name = change.map(variable.name_text.begin);
      if (!start || *start >= text.size() || variable.statement == Span{}) continue;
      const bool intact =
          name && *name <= text.size() && text.substr(*name).starts_with(variable.name);
      if (!intact) continue;
      waiting.emplace_back(
          *start, Tag{0, i, document::brief_type(variable.shape, variable.dtype), *name,
                      *name + variable.name.size(), change.nearest(variable.statement.end)});
    }
    std::ranges::stable_sort(waiting, {}, &std::pair<std::size_t, Tag>::first);
  }

  auto tag = waiting.begin();
  const std::string_view all = text;
  for (std::size_t begin = 0, line = 1; begin <= all.size(); ++line) {
    const std::size_t end = document::line_end(all, begin), first_row = rows.size();
    const int hanging =
        std::min(width_of(all.substr(begin, document::line_text_start(all, begin) - begin)) + 2,
                 columns / 2);
    std::size_t at = begin;
    do {
      const int indent = at == begin ? 0 : hanging;
      const std::size_t stop = at + wrap(all.substr(at, end - at), columns - indent);
      rows.push_back({at, stop, at == begin ? static_cast<int>(line) : 0, indent});
      at = stop;
    } while (at < end);

    const auto first_tag = tag;
    while (tag != waiting.end() && tag->first <= end) ++tag;
    if (tag != first_tag) {
      // Of several statements on a line, the last has its type shown.
      const int used = column_of(end, static_cast<int>(rows.size()) - 1);
      if (used + 2 + width_of(tag[-1].second.text) * 7 / 8 > columns) {
        rows.push_back({end, end, 0, 0, false});
      }
      for (auto each = first_tag; each != tag; ++each) {
        tags.push_back(each->second);
        tags.back().row = static_cast<int>(rows.size()) - 1;
        if (each + 1 != tag) tags.back().text.clear();
      }
    }

    for (Message& message : messages) {
      if (message.at < begin || message.at > end) continue;
      if (!rows[first_row].colour) rows[first_row].colour = message.colour;
      std::ranges::replace(message.text, '\n', ' ');
      for (std::string_view rest = message.text; !rest.empty();) {
        const std::size_t count = wrap(rest, columns);
        rows.push_back({end, end, 0, 0, false, std::string(rest.substr(0, count)), message.colour});
        rest.remove_prefix(count);
      }
    }
    begin = end + 1;
  }
}

const ScriptLayout::Tag* ScriptLayout::variable_at(std::size_t begin, std::size_t end) const {
  if (begin >= end || (begin > 0 && text[begin - 1] == '.')) return nullptr;
  if (std::ranges::contains(std::array{Syntax::string, Syntax::comment, Syntax::option},
                            roles[begin]))
    return nullptr;
  const std::string_view all = text, word = all.substr(begin, end - begin);
  const Tag* found = nullptr;
  for (const Tag& tag : tags) {
    if (tag.name_begin > begin || all.substr(tag.name_begin, tag.name_end - tag.name_begin) != word)
      continue;
    // In `a = a + 1`, the second reads the earlier value.
    if (!found || tag.name_begin == begin || tag.statement_end <= begin) found = &tag;
  }
  return found;
}

int ScriptLayout::row_of(std::size_t offset) const {
  int row =
      static_cast<int>(std::ranges::upper_bound(rows, offset, {}, &Row::begin) - rows.begin()) - 1;
  while (!rows[row].holds_text) --row;
  return row;
}

int ScriptLayout::column_of(std::size_t offset, int row) const {
  const Row& at = rows[row];
  return at.indent + width_of(std::string_view(text).substr(
                         at.begin, std::clamp(offset, at.begin, at.end) - at.begin));
}

std::size_t ScriptLayout::offset_at(int row, float column) const {
  if (row < 0) return 0;
  if (row >= std::ssize(rows)) return text.size();
  const Row& in = rows[row];
  // The end of a wrapped row is the start of the next.
  const bool wraps = in.end < text.size() && text[in.end] != '\n';
  const std::size_t last = wraps ? document::step_left(text, in.end, false) : in.end;
  std::size_t at = in.begin;
  for (float x = static_cast<float>(in.indent); at < last && x + 0.5F < column;) {
    x += static_cast<float>(columns_of(text[at]));
    at = document::step_right(text, at, false);
  }
  return at;
}

}  // namespace texelscope::ui
