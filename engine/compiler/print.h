// A plan as text, for people.
#pragma once

#include <string>
#include <string_view>

#include "engine/compiler/plan.h"

namespace texelscope::compiler {

/// Its buffers, then each kernel's instructions. With the `script`, those say where they came from.
std::string print(const Plan& plan, std::string_view script = {});

}  // namespace texelscope::compiler
