// A script, and everything that Python can ask of one.
#pragma once

#include "python/arrays.h"

namespace texelscope::python {

void bind_script(nb::module_& module);

}  // namespace texelscope::python
