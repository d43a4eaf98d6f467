// A value that is no array hides the ones before it, so that an earlier one is never given for it.
#include "engine/language/variables.h"

#include <fmt/format.h>

#include <algorithm>

namespace texelscope::language {
namespace {

Array array_of(Context& context, const Variables::Entry& entry) {
  const Value& value = entry.value;
  if (value.is(Value::Kind::array) || value.is(Value::Kind::tuple)) return context.array(value);
  const auto subject =
      entry.name.empty() ? "the last statement's value" : fmt::format("`{:.60}`", entry.name);
  const auto what = value.is(Value::Kind::type) ? fmt::format("the type {}", name_of(value.type))
                    : value.is(Value::Kind::string)
                        ? fmt::format("the string \"{:.60}\"", value.text)
                        : std::string(value.description());
  throw Error(fmt::format("{} is {}, not a number or an array", subject, what),
              "assign an array to `out`, or end with one");
}

}  // namespace

void Variables::add(Entry entry, bool in_loop) {
  if (in_loop)
    std::erase_if(entries_, [&](const Entry& old) { return old.name_text == entry.name_text; });
  names_.insert(entry.name);
  entries_.push_back(std::move(entry));
}

void Variables::publish(Context& context) const {
  Checked& out = context.out;
  std::optional<int> named_out;
  for (const Entry& entry : entries_) {
    context.graph.cursor = entry.statement;
    const auto index = static_cast<int>(out.variables.size());
    try {
      const Array array = array_of(context, entry);
      out.variables.push_back({entry.name, entry.name_text, entry.statement, context.shape(array),
                               array.layout, context.dtype(array), array.weak});
      out.values.push_back(array);
      out.not_arrays.erase(entry.name);
      if (entry.can_be_result) out.result = index;
      if (entry.name == "out") named_out = index;
    } catch (const Error& error) {
      // A name may hold a string, a type or a ragged list. That only matters if it is asked for.
      Diagnostic why = error.diagnostic();
      why.span = entry.statement;
      out.not_arrays[entry.name] = why;
      if (!entry.can_be_result) continue;
      out.not_arrays[""] = why;
      out.result.reset();
    }
  }
  if (out.not_arrays.contains("out")) throw Error(out.not_arrays["out"]);
  if (named_out) out.result = named_out;
}

}  // namespace texelscope::language
