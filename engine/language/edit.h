// Edits that widgets make to a script. Comments and spacing elsewhere stay as they are.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/core/diagnostic.h"

namespace texelscope::language {

struct CallArgument {
  std::string_view keyword;  // into the text; empty for a positional one
  Span whole;
  std::uint32_t value_begin = 0;
};

/// The arguments between the last pair of parentheses of the call at `call`.
std::vector<CallArgument> arguments_of(std::string_view text, Span call);

std::string replace(std::string_view text, Span span, std::string_view with);

/// Sets `keyword=value` in the call at `call`, adding it after the last argument if it is absent.
std::string set_keyword(std::string_view text, Span call, std::string_view keyword,
                        std::string_view value);
/// Takes `keyword=...` out of the call at `call`, if it is there.
std::string remove_keyword(std::string_view text, Span call, std::string_view keyword);

/// A string literal that reads back as `text`, whatever it holds.
std::string quote(std::string_view text);
/// The shortest literal that reads back as `values`: a number, or a tuple of them.
std::string literal(std::span<const double> values, bool as_tuple);

}  // namespace texelscope::language
