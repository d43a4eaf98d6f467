// The syntax tree of a script.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/core/diagnostic.h"
#include "engine/graph/scalar.h"

namespace texelscope::language {

enum class Form {
  number,  // `number` of `type`; True and False too
  string,  // `text`
  name,    // `text`
  none,    // also a missing part of a slice
  ellipsis,
  tuple,
  list,
  comprehension,  // element, target, what is iterated
  unary,          // `text` is the operator
  chain,          // a + b - c, flat so that a long sum is not a deep tree; see `operators`
  conditional,    // condition, if true, if false
  attribute,      // `text` of the child
  subscript,      // array, index
  slice,          // start, stop, step
  call,           // function, arguments
  keyword,        // an argument `text`=child
  starred,
};

struct Expression {
  Form form = Form::none;
  Span span;
  std::string text;
  std::vector<Expression> children;
  std::vector<std::string> operators;  // in Python's spelling, between the children
  bool dotted = false;                 // they were in Julia's, which is elementwise on lists too
  graph::Scalar number;
  DType type = DType::int64;
};

inline bool is_comparison(std::string_view symbol) {
  return symbol == "<" || symbol == ">" || (symbol.size() == 2 && symbol[1] == '=');
}

enum class Verb {
  evaluate,  // one expression
  assign,    // targets, then the value
  augment,   // target, value; `text` is the operator, or empty for Julia's `.=`
  define,    // `text` is the name; the expressions are names and keywords
  give,      // return
  loop,      // target, what is iterated
  branch,    // a condition; `otherwise` is the else part
  nothing,   // pass, or an import of NumPy
};

struct Statement {
  Verb verb = Verb::nothing;
  Span span;
  std::string text;
  bool dotted = false;  // Julia's `@. a = b`, or `a .+= b`
  std::vector<Expression> expressions;
  std::vector<Statement> body;
  std::vector<Statement> otherwise;
};

}  // namespace texelscope::language
