// The CPU back end.
#pragma once

#include "engine/compiler/backend.h"

namespace texelscope::cpu {

std::shared_ptr<compiler::Backend> make_backend();

}  // namespace texelscope::cpu
