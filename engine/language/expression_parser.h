// The grammar of expressions, and the cursor over tokens that the statement parser shares.
#pragma once

#include "engine/language/lexer.h"
#include "engine/language/stack.h"
#include "engine/language/syntax.h"

namespace texelscope::language {

class ExpressionParser {
 public:
  /// Throws Error for text that is too long, or has a bad character or an unmatched bracket.
  ExpressionParser(std::string_view text, Room room);

  /// One expression, or several with commas as a tuple.
  Expression expressions();
  const Token& peek(std::size_t ahead = 0) const;
  [[noreturn]] void unexpected(std::string_view wanted) const;

 protected:
  /// Counts levels of nesting until it goes out of scope.
  class Nesting {
   public:
    explicit Nesting(ExpressionParser& parser) : parser_(parser), before_(parser.depth_) {}
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { parser_.depth_ = before_; }
    void deepen();

   private:
    ExpressionParser& parser_;
    int before_;
  };

  const Token& take();
  bool at(std::string_view text) const;
  bool accept(std::string_view text);
  void expect(std::string_view text);
  std::string name();
  /// From `begin` to the end of the last token taken.
  Span since(std::uint32_t begin) const;

  Expression expression();
  Expression loop_target();

  std::string_view text_;
  std::vector<Token> tokens_;
  bool julia_ = false;  // after `@.`, where `^` is a power

 private:
  Expression make(Form form, std::uint32_t begin, std::string text = {}) const;
  Expression binary(int level);
  Expression unary();
  Expression postfix();
  Expression atom();
  Expression bracketed(Form form, std::string_view closing);
  Expression item();
  Expression argument();
  Expression subscript();
  Expression slice();
  std::string_view spelling() const;
  int precedence() const;

  Room room_;
  std::size_t next_ = 0;
  int depth_ = 0;
};

}  // namespace texelscope::language
