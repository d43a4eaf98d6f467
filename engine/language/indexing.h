// Reading and writing parts of arrays: slices, look-ups, masks and swizzles.
#pragma once

#include "engine/language/context.h"

namespace texelscope::language {

Value subscript(Context& context, const Value& base, const Value& index);

/// `base` with `base[index] = value` done to it. A list changes in place.
Value assign_subscript(Context& context, const Value& base, const Value& index, const Value& value);

/// `value` in the type of `like`, broadcast to the `shape` of a part of it.
NodeId fit_to_part(Context& context, const Array& value, const Array& like, const Shape& shape);

/// Whether `name` is made of one to four of the letters rgba, or of xyzw.
bool is_swizzle(std::string_view name);
Array swizzle(Context& context, const Array& base, std::string_view name);
Array assign_swizzle(Context& context, const Array& base, std::string_view name,
                     const Array& value);

}  // namespace texelscope::language
