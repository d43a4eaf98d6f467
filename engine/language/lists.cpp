// The operators and methods of lists, and where they give way to elementwise arithmetic.
#include "engine/language/lists.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/language/builtins.h"

namespace texelscope::language {
namespace {

bool holds_only_numbers(Context& context, const Value& value, int depth = 0) {
  context.tick();
  if (value.is(Value::Kind::array)) return value.array.weak && context.rank(value.array) == 0;
  if (!value.is(Value::Kind::tuple) || value.items->empty() || depth == max_rank) return false;
  return std::ranges::all_of(*value.items, [&](const Value& item) {
    return holds_only_numbers(context, item, depth + 1);
  });
}

// Operators take a list that is written out of plain numbers for an array.
bool is_pythons(Context& context, const Value& value) {
  return value.is_list && (value.items->built || !holds_only_numbers(context, value));
}

bool is_count(const Context& context, const Value& value) {
  return value.is(Value::Kind::array) && context.rank(value.array) == 0 &&
         !is_float(context.dtype(value.array));
}

Value built_list(std::vector<Value> items) {
  Value list = Value::list(std::move(items));
  list.items->built = true;
  return list;
}

Items& items_to_resize(Context& context, const Value& list) {
  Items& items = items_to_change(context, list);
  items.built = true;
  return items;
}

void extend_list(Context& context, const Value& list, const Value& more) {
  const auto added = context.unpack(more);
  Items& items = items_to_resize(context, list);
  items.insert(items.end(), added.begin(), added.end());
}

std::vector<Value> joined_items(Context& context, const Value& a, const Value& b) {
  auto items = context.unpack(a);
  for (auto& item : context.unpack(b)) items.push_back(std::move(item));
  return items;
}

std::vector<Value> repeated_items(Context& context, const Value& list, const Value& count) {
  const auto times = context.constant_integer(count, "the number of times to repeat a list");
  std::vector<Value> items;
  for (std::int64_t i = 0; i < times && !list.items->empty(); ++i) {
    for (auto& item : context.unpack(list)) items.push_back(std::move(item));
  }
  return items;
}

// Tuples of numbers are colours and points, whose arithmetic surprises nobody.
void warn_elementwise(Context& context, std::string_view symbol, const Value& sequence,
                      std::string_view python) {
  if (!sequence.is_list && holds_only_numbers(context, sequence)) return;
  context.warn(fmt::format("`{}` works element by element here, where Python would {} the {}",
                           symbol, python, sequence.is_list ? "list" : "tuple"),
               "say which you mean with array(...) or list(...)");
}

std::optional<Value> add_sequences(Context& context, const Value& a, const Value& b,
                                   bool in_place) {
  const bool pythons = is_pythons(context, a) || is_pythons(context, b);
  if (in_place && a.is_list && (pythons || b.is_shape || !holds_only_numbers(context, b))) {
    extend_list(context, a, b);
    return a;
  }
  if (pythons && a.is_list && b.is_list) return built_list(joined_items(context, a, b));
  if (a.is_shape || b.is_shape) {
    Value shape = Value::tuple(joined_items(context, a, b));
    shape.is_shape = true;
    return shape;
  }
  if (a.is_list == b.is_list || (in_place && a.is_list)) {
    warn_elementwise(context, "+", a, "extend");
    warn_elementwise(context, "+", b, "extend");
  }
  return std::nullopt;
}

std::optional<Value> repeat_sequence(Context& context, const Value& sequence, const Value& count,
                                     bool in_place) {
  if (!is_pythons(context, sequence)) {
    warn_elementwise(context, "*", sequence, "repeat");
    return std::nullopt;
  }
  auto items = repeated_items(context, sequence, count);
  if (!in_place) return built_list(std::move(items));
  items_to_resize(context, sequence).swap(items);
  return sequence;
}

std::optional<Value> compare_lists(Context& context, std::string_view symbol, const Value& a,
                                   const Value& b) {
  const bool same_length = a.items->size() == b.items->size();
  const bool by_length = (symbol == "==" || symbol == "!=") && (!same_length || a.items->empty());
  if (by_length && (is_pythons(context, a) || is_pythons(context, b)))
    return Array{context.graph.number(same_length == (symbol == "=="), DType::boolean), true};
  warn_elementwise(context, symbol, a, "give one answer for");
  return std::nullopt;
}

// The list that a method was called on.
const Value& own_list(const Call& call) {
  const Value& list = call["self"];
  if (list.is_list) return list;
  throw Error(fmt::format("this method changes a list, not {}", list.description()),
              "make one with [...] or list(...), or join arrays with concatenate");
}

Value list_append(const Call& call) {
  items_to_resize(call.context, own_list(call)).push_back(call["item"]);
  return {};
}

Value list_extend(const Call& call) {
  extend_list(call.context, own_list(call), call["items"]);
  return {};
}

Value list_insert(const Call& call) {
  Items& items = items_to_resize(call.context, own_list(call));
  const std::int64_t size = std::ssize(items);
  const auto index = std::clamp(call.integer("index"), -size, size);
  call.context.tick(size / 16);
  items.insert((index < 0 ? items.end() : items.begin()) + index, call["item"]);
  return {};
}

Value list_pop(const Call& call) {
  Items& items = items_to_resize(call.context, own_list(call));
  const auto index = call.integer("index");
  if (index < -std::ssize(items) || index >= std::ssize(items))
    throw Error(fmt::format("cannot pop item {} from a list of {}", index, items.size()));
  const auto place = (index < 0 ? items.end() : items.begin()) + index;
  call.context.tick((items.end() - place) / 16);
  Value item = std::move(*place);
  items.erase(place);
  return item;
}

Value list_reverse(const Call& call) {
  Items& items = items_to_change(call.context, own_list(call));
  call.context.tick(std::ssize(items));
  std::ranges::reverse(items);
  return {};
}

Value list_clear(const Call& call) {
  items_to_resize(call.context, own_list(call)).clear();
  return {};
}

Value copy_of(const Call& call) {
  Value copy = call["a"];
  if (!copy.is_list) return copy;
  call.context.tick(std::ssize(*copy.items));
  copy.items = std::make_shared<Items>(*copy.items);
  return copy;
}

}  // namespace

Items& items_to_change(Context& context, const Value& list) {
  ++context.list_changes;
  context.changed_lists.insert(list.items);
  return *list.items;
}

std::optional<Value> sequence_operator(Context& context, std::string_view symbol, const Value& a,
                                       const Value& b, bool in_place) {
  const bool left = a.is(Value::Kind::tuple);
  const bool right = b.is(Value::Kind::tuple);
  if (symbol == "+" && left && right) return add_sequences(context, a, b, in_place);
  if (symbol == "*" && left && is_count(context, b))
    return repeat_sequence(context, a, b, in_place);
  if (symbol == "*" && right && is_count(context, a)) return repeat_sequence(context, b, a, false);
  if (is_comparison(symbol) && a.is_list && b.is_list) return compare_lists(context, symbol, a, b);
  return std::nullopt;
}

void add_lists(Builtins& table) {
  table.insert(
      table.end(),
      {{"list(items=())", "A list that joins and repeats as Python's does, whatever it holds.",
        [](const Call& call) { return built_list(call.context.unpack(call["items"])); }},
       {"copy(a)", "A list of the same items. Arrays never alias, so they need no copy.", copy_of},
       {"list.append(self, item)", "Adds an item at the end.", list_append},
       {"list.extend(self, items)", "Adds each item at the end.", list_extend},
       {"list.insert(self, index, item)", "Adds an item before a position.", list_insert},
       {"list.pop(self, index=-1)", "Removes an item, and gives it.", list_pop},
       {"list.reverse(self)", "Reverses the items in place.", list_reverse},
       {"list.clear(self)", "Removes every item.", list_clear}});
}

}  // namespace texelscope::language
