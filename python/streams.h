// Keeping other libraries' CUDA streams in step with the one that we use.
#pragma once

#include "python/arrays.h"

namespace texelscope::python {

/// What is queued on `later` from now on waits for what is on `earlier` now. The host does not.
void order_streams(int ordinal, std::uintptr_t earlier, std::uintptr_t later);

void bind_streams(nb::module_& module);

}  // namespace texelscope::python
