// The pass that lets intermediates reuse the memory of those that are no longer needed.
#pragma once

#include "engine/compiler/plan.h"

namespace texelscope::compiler {

/// Sets Buffer::shares.
void share_memory(Plan& plan);

}  // namespace texelscope::compiler
