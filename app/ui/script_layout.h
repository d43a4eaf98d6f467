// A script laid out for the editor: classified, wrapped, and with types and messages between lines.
#pragma once

#include <string>
#include <vector>

#include "app/document/request.h"
#include "app/ui/theme.h"

namespace texelscope::ui {

struct ScriptLayout {
  enum class Syntax : std::uint8_t {
    plain,
    keyword,
    number,
    string,
    comment,
    symbol,
    invalid,
    function,
    option,
    built_in
  };
  struct Row {
    std::size_t begin = 0, end = 0;  // its part of the text; empty for a row of a message
    int line = 0;                    // its number, on a line's first row
    int indent = 0;                  // in columns
    bool holds_text = true;
    std::string message = {};
    ImU32 colour = 0;  // of the message, or of the line's number
  };
  /// A variable's shape and type, at the right of a row.
  struct Tag {
    int row;
    int variable;
    std::string text;
    std::size_t name_begin, name_end;
    std::size_t statement_end;
  };
  struct Underline {
    std::size_t begin, end;
    ImU32 colour;
  };

  ScriptLayout() = default;
  /// `result` may be of an earlier text.
  ScriptLayout(std::string text, const document::Result& result, int columns);

  int row_of(std::size_t offset) const;
  int column_of(std::size_t offset, int row) const;
  /// The nearest place for a caret.
  std::size_t offset_at(int row, float column) const;
  /// The variable that the word at begin...end defines, or whose value it reads; null if it is
  /// none, or is an option, a swizzle, or in a comment or a string.
  const Tag* variable_at(std::size_t begin, std::size_t end) const;

  std::string text;
  std::vector<Syntax> roles;  // one a byte
  std::vector<Row> rows;
  std::vector<Tag> tags;
  std::vector<Underline> underlines;
};

/// How many columns the character that starts with `byte` takes; 0 for any other byte.
constexpr int columns_of(char byte) { return byte == '\t' ? 4 : (byte & 0xC0) != 0x80; }

}  // namespace texelscope::ui
