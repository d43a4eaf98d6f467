// The values of number and string tokens.
#pragma once

#include "engine/language/lexer.h"
#include "engine/language/syntax.h"

namespace texelscope::language {

/// Throws Error for a malformed number.
Expression number_literal(const Token& token);
Expression string_literal(const Token& token);

}  // namespace texelscope::language
