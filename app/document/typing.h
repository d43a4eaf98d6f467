// What keys do to the text: moving the caret, typing, indenting, and completing names.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/document/document.h"
#include "engine/language/help.h"

namespace texelscope::document {

/// Where one step from `at` leads: a character, or a word.
std::size_t step_left(std::string_view text, std::size_t at, bool word);
std::size_t step_right(std::string_view text, std::size_t at, bool word);
std::size_t line_start(std::string_view text, std::size_t at);
std::size_t line_end(std::string_view text, std::size_t at);
/// The end of the line's indentation.
std::size_t line_text_start(std::string_view text, std::size_t at);
/// The name or number that touches `at`; empty if there is none.
Caret word_at(std::string_view text, std::size_t at);

/// Replaces the selection. Typed characters undo a word at a time.
void insert(Document& document, std::string_view text, bool typed = false);
/// Deletes the selection, or else from the caret to `other`.
void erase(Document& document, std::size_t other);
/// Keeps the indentation, and deepens it after a colon.
void break_line(Document& document);
/// These two change every line that the selection touches.
void indent(Document& document, bool deeper);
void toggle_comment(Document& document);

struct Completions {
  std::size_t from = 0;  // a choice replaces the text from here to the caret
  std::vector<language::Help> choices;
};

/// Names that continue the one before `at`, or inside quotes a sampler option's values.
Completions completions(std::string_view text, std::size_t at);
const language::Help* help_for(std::string_view name);
/// The innermost built-in function whose brackets are open at `at`.
const language::Help* enclosing_call(std::string_view text, std::size_t at);

}  // namespace texelscope::document
