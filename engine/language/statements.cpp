// Running statements: assignment, loops, branches and definitions.
#include <fmt/format.h>

#include <algorithm>

#include "engine/language/elementwise.h"
#include "engine/language/indexing.h"
#include "engine/language/interpreter.h"

namespace texelscope::language {
namespace {

// NumPy's "same kind" rule for an operation in place.
int kind_order(DType type) { return is_float(type) ? 3 : is_signed(type) ? 2 : is_unsigned(type); }

Value everything() {
  Value index;
  index.kind = Value::Kind::ellipsis;
  return index;
}

}  // namespace

bool calls(const Expression& expression, std::string_view name) {
  if (expression.form == Form::call && expression.children[0].text == name) return true;
  return std::ranges::any_of(expression.children,
                             [&](const Expression& child) { return calls(child, name); });
}

std::optional<Value> Interpreter::run(const std::vector<Statement>& statements) {
  for (const auto& statement : statements) {
    ++depth_;
    auto result = run(statement);
    --depth_;
    if (result) return result;
  }
  return std::nullopt;
}

std::optional<Value> Interpreter::run(const Statement& statement) {
  const auto& expressions = statement.expressions;
  point_at(statement.span);
  context_.tick();
  switch (statement.verb) {
    case Verb::evaluate: {
      const Value value = evaluate(expressions[0]);
      if (value.is(Value::Kind::array) && !frame_.locals) context_.array(value);
      declare({}, expressions[0].span, statement, value);
      break;
    }
    case Verb::assign: assign_statement(statement); break;
    case Verb::augment: augment(statement); break;
    case Verb::define: define(statement); break;
    case Verb::give:
      if (active_.empty())
        throw Error("`return` is outside a function", "assign the result to `out`");
      return evaluate(expressions[0]);
    case Verb::loop:
      for (const auto& item : context_.unpack(evaluate(expressions[1]))) {
        ++loops_;
        assign(expressions[0], item, nullptr);
        auto result = run(statement.body);
        --loops_;
        if (result) return result;
      }
      break;
    case Verb::branch: return run(condition(expressions[0]) ? statement.body : statement.otherwise);
    case Verb::nothing: break;
  }
  return std::nullopt;
}

bool Interpreter::condition(const Expression& expression) {
  const auto* hint = "choose with where(condition, a, b)";
  if (const auto known = context_.known(scalar_truth(evaluate(expression), hint)))
    return *known != 0;
  throw Error("an `if` statement needs a constant condition, not one on a param, time or data",
              hint);
}

void Interpreter::define(const Statement& statement) {
  auto function = std::make_shared<Function>(&statement);
  for (const auto& parameter : statement.expressions) {
    if (parameter.form == Form::keyword)
      function->defaults.push_back({parameter.text, evaluate(parameter.children[0])});
  }
  if (frame_.locals) function->captured = *frame_.locals;
  context_.tick(std::ssize(function->captured));
  Value value;
  value.kind = Value::Kind::function;
  value.function = std::move(function);
  (frame_.locals ? *frame_.locals : globals)[statement.text] = std::move(value);
}

void Interpreter::assign_statement(const Statement& statement) {
  const Expression& first = statement.expressions.front();
  const Expression& source = statement.expressions.back();
  std::optional<Value> value;
  const bool names_variable = !frame_.locals && first.form == Form::name;
  if (names_variable) {
    context_.target = first.text;
    if (auto setting = settings.extract(first.text)) {
      (calls(source, "param") ? context_.target_setting : value) = std::move(setting.mapped());
    }
  }
  if (!value) value = evaluate(source);
  if (names_variable) context_.target.clear();
  // Julia's `@. a = b` writes into `a`.
  if (statement.text == "@." && first.form == Form::name && find(first.text)) {
    value = assign_subscript(context_, *find(first.text), everything(), *value);
  }
  for (const auto& target :
       std::span(statement.expressions).first(statement.expressions.size() - 1)) {
    assign(target, *value, &statement);
  }
}

void Interpreter::augment(const Statement& statement) {
  const Expression& target = statement.expressions[0];
  const Value before = evaluate(target);
  const Value operand = evaluate(statement.expressions[1]);
  point_at(statement.span);
  if (statement.text.empty()) {
    assign(target, assign_subscript(context_, before, everything(), operand), &statement);
    return;
  }
  Value after = binary(statement.text, before, operand);
  // An array changes in place, so it keeps its shape and type. A number is simply replaced.
  if (before.is(Value::Kind::array) && !before.array.weak && context_.rank(before.array) > 0) {
    const DType type = context_.dtype(before.array);
    const auto hint = fmt::format("write a = a {} b, which makes a new array", statement.text);
    if (context_.shape(after.array) != context_.shape(before.array)) {
      throw Error(fmt::format("`{}=` cannot change the shape {} to {}", statement.text,
                              to_string(context_.shape(before.array)),
                              to_string(context_.shape(after.array))),
                  hint);
    }
    if (kind_order(context_.dtype(after.array)) > kind_order(type)) {
      throw Error(fmt::format("`{}=` cannot store {} in an array of {}", statement.text,
                              name_of(context_.dtype(after.array)), name_of(type)),
                  hint);
    }
    after = convert(context_, after.array, type);
  }
  trace(after);
  assign(target, after, &statement);
}

void Interpreter::assign(const Expression& target, const Value& value, const Statement* statement) {
  const auto& children = target.children;
  point_at(target.span);
  if (target.form == Form::name) {
    (frame_.locals ? *frame_.locals : globals)[target.text] = value;
    if (value.is(Value::Kind::array) && !frame_.foreign)
      context_.graph.name(value.array.node, target.text);
    if (statement) declare(target.text, target.span, *statement, value);
  } else if (target.form == Form::tuple || target.form == Form::list) {
    const auto items = context_.unpack(value);
    if (items.size() != children.size()) {
      throw Error(
          fmt::format("cannot unpack {} values into {} names", items.size(), children.size()),
          "give one name for each; an array unpacks along its first axis");
    }
    for (std::size_t i = 0; i < items.size(); ++i) assign(children[i], items[i], statement);
  } else if (target.form == Form::subscript) {
    const Value base = evaluate(children[0]);
    const Value index = evaluate(children[1]);
    point_at(statement ? statement->span : target.span);
    assign(children[0], assign_subscript(context_, base, index, value), statement);
  } else if (target.form == Form::attribute && is_swizzle(target.text)) {
    const Array base = context_.array(evaluate(children[0]));
    point_at(statement ? statement->span : target.span);
    assign(children[0],
           assign_swizzle(context_, base, target.text, context_.array(value, "the value")),
           statement);
  } else {
    throw Error("this cannot be assigned to",
                "assign to a name, a[...] or a.rgb; compare with `==`");
  }
}

void Interpreter::declare(const std::string& name, Span name_text, const Statement& statement,
                          const Value& value) {
  if (frame_.locals) return;
  Checked& out = context_.out;
  if (name.empty() && !value.is(Value::Kind::array) && !value.is(Value::Kind::tuple)) return;
  Array array;
  try {
    array = context_.array(value, "the result");
  } catch (const Error& error) {
    // A name may hold a string, a type or a ragged tuple. That only matters if it is the result.
    if (name.empty() || name == "out") throw;
    out.result.reset();
    return;
  }
  // A line in a loop is listed once, with its last value.
  if (loops_ > 0) {
    const auto earlier = std::ranges::find(out.variables, name_text, &Variable::name_text);
    if (earlier != out.variables.end()) {
      out.values.erase(out.values.begin() + (earlier - out.variables.begin()));
      out.variables.erase(earlier);
    }
  }
  out.result = static_cast<int>(out.variables.size());
  out.variables.push_back({name, name_text, statement.span, context_.shape(array), array.layout,
                           context_.dtype(array), array.weak});
  out.values.push_back(std::move(array));
}

}  // namespace texelscope::language
