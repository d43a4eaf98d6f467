// From text to syntax. Both functions throw Error, with a position.
#pragma once

#include <string_view>

#include "engine/language/syntax.h"

namespace texelscope::language {

inline constexpr std::size_t max_script_bytes = std::size_t{4} << 20;
inline constexpr int max_nesting = 1000;

std::vector<Statement> parse_script(std::string_view text);
Expression parse_expression(std::string_view text);

}  // namespace texelscope::language
