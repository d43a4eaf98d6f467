// Pieces of a script, made fit to show or to put in generated code.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/core/diagnostic.h"

namespace texelscope::inspect {

/// Without their endings. A final line break starts no further line.
std::vector<std::string_view> lines_of(std::string_view text);

/// The text at `span` on one line, without comments, and cut to `most` characters.
std::string excerpt(std::string_view text, Span span, std::size_t most = 60);

/// Printable ASCII that cannot end or extend a `//` comment. Other bytes become \xNN.
std::string comment_text(std::string_view text);

/// Where each line starts.
class LineIndex {
 public:
  explicit LineIndex(std::string_view text);
  /// From 0.
  int line_at(std::uint32_t offset) const;

 private:
  std::vector<std::uint32_t> starts_;
};

}  // namespace texelscope::inspect
