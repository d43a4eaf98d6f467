// Python's lists. Unlike every other value, a list is shared by the names that hold it.
#pragma once

#include "engine/language/context.h"

namespace texelscope::language {

/// A list's items, to change in place.
Items& items_to_change(Context& context, const Value& list);

/// What Python makes of `a symbol b` on sequences, or nothing if it is elementwise here. That
/// brings a warning where Python would differ. `in_place` is for `+=` and `*=`.
std::optional<Value> sequence_operator(Context& context, std::string_view symbol, const Value& a,
                                       const Value& b, bool in_place);

}  // namespace texelscope::language
