// NumPy 2's rules for elementwise operations: promotion, weak values and broadcasting.
#pragma once

#include <span>
#include <string_view>

#include "engine/language/context.h"

namespace texelscope::language {

/// np.result_type.
DType common_type(Context& context, std::span<const Array> arrays);

/// A strong array of `type`. A written integer that does not fit is an error, as in NumPy.
Array convert(Context& context, const Array& a, DType type);

/// The result's layout, weakness and mask, with no node yet. Throws Error, naming `doing` and the
/// shapes, if the arrays do not broadcast.
Array broadcast_together(Context& context, std::span<const Array> arrays, std::string_view doing,
                         Shape* shape = nullptr);

Array apply(Context& context, Op op, std::vector<Array> operands);
Array select(Context& context, const Array& condition, const Array& a, const Array& b);

/// A binary operator in Python's spelling, other than `@`, `and` and `or`.
Array apply_operator(Context& context, std::string_view symbol, const Array& a, const Array& b);

/// Whether two masks are the same computation, wherever each was written.
bool same_mask(Context& context, NodeId a, NodeId b);

}  // namespace texelscope::language
