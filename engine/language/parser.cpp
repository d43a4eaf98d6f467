// Statements and indented blocks.
#include "engine/language/parser.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "engine/language/expression_parser.h"

namespace texelscope::language {
namespace {

constexpr std::string_view augmented[] = {
    "+=", "-=",  "*=",  "/=", "//=", "%=",  "**=", "&=",  "|=", "^=",
    "@=", "<<=", ">>=", ".=", ".+=", ".-=", ".*=", "./=", ".^="};

class Parser : public ExpressionParser {
 public:
  using ExpressionParser::ExpressionParser;

  // A pasted script may be indented as a whole, and `-e " a"` should work.
  Script script() {
    Script script;
    while (skip_blank_lines()) block(indentation(), script.statements, true);
    for (const Token& token : tokens_) {
      if (token.kind == TokenKind::name) script.names.insert(token.text);
    }
    return script;
  }

 private:
  bool skip_blank_lines() {
    while (peek().kind == TokenKind::newline) take();
    return peek().kind != TokenKind::end;
  }

  int indentation() const {
    const auto before = text_.substr(0, peek().span.begin);
    int width = 0;
    for (const char c : before.substr(before.find_last_of("\r\n") + 1)) {
      width = c == '\t' ? width / 4 * 4 + 4 : width + (c == ' ' || c == '\xA0');
    }
    return width;
  }

  void block(int indent, std::vector<Statement>& into, bool top) {
    while (skip_blank_lines() && indentation() >= indent) {
      const bool after_block = !into.empty() && !into.back().body.empty();
      if (indentation() > indent && (!top || after_block)) {
        throw Error("this line's indentation matches no block", "line it up with its neighbours",
                    peek().span);
      }
      if (at("def") || at("for") || at("if")) {
        into.push_back(compound());
      } else {
        line(into);
      }
    }
  }

  std::vector<Statement> suite(int indent) {
    Nesting nesting(*this);
    nesting.deepen();
    expect(":");
    std::vector<Statement> body;
    if (peek().kind != TokenKind::newline) {
      line(body);
    } else if (skip_blank_lines() && indentation() > indent) {
      block(indentation(), body, false);
    } else {
      unexpected("an indented block");
    }
    return body;
  }

  Statement compound() {
    const int indent = indentation();
    const Token& word = take();
    Statement statement;
    if (word.text == "def") {
      statement.verb = Verb::define;
      statement.text = name();
      for (expect("("); !accept(")");) {
        statement.expressions.push_back(parameter());
        if (!at(")")) expect(",");
      }
      if (accept("->")) expression();
    } else if (word.text == "for") {
      statement.verb = Verb::loop;
      statement.expressions.push_back(loop_target());
      expect("in");
      statement.expressions.push_back(expressions());
    } else {
      statement.verb = Verb::branch;
      statement.expressions.push_back(expression());
    }
    statement.span = since(word.span.begin);
    statement.body = suite(indent);
    if (statement.verb == Verb::branch && skip_blank_lines() && indentation() == indent) {
      Nesting nesting(*this);
      nesting.deepen();
      if (at("elif")) {
        statement.otherwise.push_back(compound());
      } else if (accept("else")) {
        statement.otherwise = suite(indent);
      }
    }
    return statement;
  }

  Expression parameter() {
    Expression result{.form = Form::name, .span = peek().span, .text = name()};
    if (accept(":")) expression();  // an annotation
    if (accept("=")) {
      result.form = Form::keyword;
      result.children.push_back(expression());
    }
    return result;
  }

  bool at_line_end() const {
    return peek().kind == TokenKind::newline || peek().kind == TokenKind::end;
  }

  void line(std::vector<Statement>& into) {
    while (true) {
      if (at("def") || at("for") || at("if")) {
        into.push_back(compound());
        return;
      }
      const auto begin = peek().span.begin;
      into.push_back(simple());
      into.back().span = since(begin);
      julia_ = false;
      if (!at_line_end() && !at(";")) unexpected("the end of the statement");
      while (accept(";")) {
      }
      if (at_line_end()) return;
    }
  }

  Statement import_statement() {
    take();
    const Token& module = peek();
    if (const auto imported = name(); imported != "numpy" && imported != "math") {
      throw Error(fmt::format("a script cannot import `{:.40}`", imported),
                  "NumPy's functions are built in, and `load` reads files", module.span);
    }
    while (!at_line_end() && !at(";")) take();
    return {};
  }

  Statement simple() {
    if (accept("pass")) return {};
    if (at("import") || at("from")) return import_statement();
    if (at("while") || at("break") || at("continue") || at("class")) {
      throw Error(fmt::format("`{}` is not part of the language", peek().text),
                  "loop with `for i in range(n)`, and freeze finished pixels with `where`",
                  peek().span);
    }
    Statement statement{.verb = accept("return") ? Verb::give : Verb::evaluate};
    statement.dotted = at("@.");
    const bool bare = statement.verb == Verb::give && (at_line_end() || at(";"));
    statement.expressions.push_back(bare ? Expression{.span = peek().span} : expressions());
    if (statement.verb == Verb::give) return statement;
    if (std::ranges::contains(augmented, peek().text)) {
      auto symbol = take().text;
      symbol.remove_suffix(1);
      statement.verb = Verb::augment;
      statement.dotted |= symbol.starts_with('.');
      statement.text = symbol == ".^" ? "**" : symbol.substr(symbol.starts_with('.'));
      statement.expressions.push_back(expressions());
      return statement;
    }
    while (accept("=")) {
      statement.verb = Verb::assign;
      statement.expressions.push_back(expressions());
    }
    return statement;
  }
};

}  // namespace

Script parse_script(std::string_view text, Room room) { return Parser(text, room).script(); }

Expression parse_expression(std::string_view text, Room room) {
  ExpressionParser parser(text, room);
  Expression expression = parser.expressions();
  if (parser.peek().kind != TokenKind::end) parser.unexpected("the end of the expression");
  return expression;
}

}  // namespace texelscope::language
