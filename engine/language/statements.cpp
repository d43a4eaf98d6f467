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

// For a part of a target that is evaluated twice: once to read it, and once to write it back.
void refuse_pop(const Expression& target) {
  if (calls(target, "pop"))
    throw Error("`pop` cannot be part of this target", "give what it returns a name first");
}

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

std::optional<Value> Interpreter::run(std::span<const Statement> statements) {
  for (const auto& statement : statements) {
    room_.require(++depth_);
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
    case Verb::evaluate: expression_statement(statement); break;
    case Verb::assign: assign_statement(statement); break;
    case Verb::augment: augment(statement); break;
    case Verb::define: define(statement); break;
    case Verb::give:
      if (active_.empty())
        throw Error("`return` is outside a function", "assign the result to `out`");
      return evaluate(expressions[0]);
    case Verb::loop: return loop(statement);
    case Verb::branch: return run(condition(expressions[0]) ? statement.body : statement.otherwise);
    case Verb::nothing: break;
  }
  return std::nullopt;
}

void Interpreter::expression_statement(const Statement& statement) {
  const Expression& expression = statement.expressions[0];
  discarded_ = &expression;
  const Value value = evaluate(expression);
  if (frame_.locals) return;
  if (value.is(Value::Kind::array)) context_.array(value);
  const auto text = std::string_view(context_.out.text).substr(expression.span.begin);
  const bool docstring =
      value.is(Value::Kind::string) && (text.starts_with("\"\"\"") || text.starts_with("'''"));
  if (docstring) return;
  if (value.is(Value::Kind::none) && expression.form == Form::call) {
    const Expression& callee = expression.children[0];
    if (callee.text == "size") return;
    // `parts.append(a)` gives `parts`, as `parts[0] = a` does.
    if (callee.form == Form::attribute && callee.children[0].form == Form::name) {
      const Expression& list = callee.children[0];
      if (const Value* changed = find(list.text))
        return bind(list.text, list.span, *changed, &statement);
    }
  }
  variables.add({{}, expression.span, statement.span, value}, loops_ > 0);
}

std::optional<Value> Interpreter::loop(const Statement& statement) {
  Value sequence = evaluate(statement.expressions[1]);
  if (!sequence.is_list) sequence.items = std::make_shared<Items>(context_.unpack(sequence));
  // By position, since the body may change the list.
  for (std::size_t i = 0; i < sequence.items->size(); ++i) {
    if (sequence.is_list) context_.tick();
    ++loops_;
    assign(statement.expressions[0], Value((*sequence.items)[i]), nullptr);
    auto result = run(statement.body);
    --loops_;
    if (result) return result;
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
  Function* function = &functions_.emplace_back(&statement);
  for (const auto& parameter : statement.expressions) {
    if (parameter.form == Form::keyword)
      function->defaults.push_back({parameter.text, evaluate(parameter.children[0])});
  }
  if (frame_.locals) function->captured = *frame_.locals;
  context_.tick(std::ssize(function->captured));
  Value value;
  value.kind = Value::Kind::function;
  value.function = function;
  bind(statement.text, statement.span, value, nullptr);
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
  if (statement.dotted && first.form == Form::name && find(first.text)) {
    value = assign_subscript(context_, *find(first.text), everything(), *value);
  }
  for (const auto& target :
       std::span(statement.expressions).first(statement.expressions.size() - 1)) {
    assign(target, *value, &statement);
  }
}

void Interpreter::augment(const Statement& statement) {
  const Expression& target = statement.expressions[0];
  refuse_pop(target);
  const Value before = evaluate(target);
  const Value operand = evaluate(statement.expressions[1]);
  point_at(statement.span);
  if (statement.text.empty()) {
    frame_.wrote_array = true;
    assign(target, assign_subscript(context_, before, everything(), operand), &statement);
    return;
  }
  Value after = statement.dotted ? binary(statement.text, before, operand)
                                 : python_binary(statement.text, before, operand, true);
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
    frame_.wrote_array = true;
  }
  trace(after);
  assign(target, after, &statement);
}

void Interpreter::assign(const Expression& target, const Value& value, const Statement* statement) {
  const auto& children = target.children;
  point_at(target.span);
  if (target.form == Form::name) {
    const auto given = replaced.find(&target);
    bind(target.text, target.span, given == replaced.end() ? value : given->second, statement);
  } else if (target.form == Form::tuple || target.form == Form::list) {
    const auto items = context_.unpack(value);
    if (items.size() != children.size()) {
      throw Error(
          fmt::format("cannot unpack {} values into {} names", items.size(), children.size()),
          "give one name for each; an array unpacks along its first axis");
    }
    for (std::size_t i = 0; i < items.size(); ++i) assign(children[i], items[i], statement);
  } else if (target.form == Form::subscript) {
    refuse_pop(children[0]);
    const Value base = evaluate(children[0]);
    const Value index = evaluate(children[1]);
    point_at(statement ? statement->span : target.span);
    const Value changed = assign_subscript(context_, base, index, value);
    frame_.wrote_array |= !changed.is_list;
    assign(children[0], changed, statement);
  } else if (target.form == Form::attribute && is_swizzle(target.text)) {
    refuse_pop(children[0]);
    frame_.wrote_array = true;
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

// With no statement, it is a loop or a `def` that gives the name its value.
void Interpreter::bind(const std::string& name, Span name_text, const Value& value,
                       const Statement* statement) {
  (frame_.locals ? *frame_.locals : globals)[name] = value;
  if (value.is(Value::Kind::array) && !frame_.foreign) context_.graph.name(value.array.node, name);
  if (frame_.locals || (!statement && !variables.contains(name))) return;
  variables.add(
      {name, name_text, statement ? statement->span : name_text, value, statement != nullptr},
      loops_ > 0);
}

}  // namespace texelscope::language
