// The keyboard in the script: moving, editing, and the list of completions.
#pragma once

#include "app/document/typing.h"
#include "app/ui/script_page.h"

namespace texelscope::ui {

class ScriptKeys {
 public:
  explicit ScriptKeys(const ScriptPage& page) : page_(page) {}

  void read(Context& context);
  void draw_completions(Context& context);
  /// Whether the pointer was over them, when they were last drawn.
  bool over_completions() const { return over_offers_; }

 private:
  using Document = document::Document;
  /// Where the caret lands `rows` further down, keeping its column.
  std::size_t below(std::size_t at, int rows);
  std::optional<std::size_t> movement(const Document& document);
  bool read_completion_keys(Document& document);
  void complete(Document& document, int choice);
  void offer(const Document& document, bool asked);

  const ScriptPage& page_;
  int column_ = 0;
  std::size_t column_kept_at_ = std::string::npos;

  document::Completions offers_;
  std::pair<std::uint64_t, std::size_t> offered_at_;
  int choice_ = 0;
  bool chose_ = false;  // with the arrows, so Enter completes instead of ending the line
  bool over_offers_ = false;
};

}  // namespace texelscope::ui
