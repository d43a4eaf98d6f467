// The link's sender, for Python.
#pragma once

#include <nanobind/nanobind.h>

namespace texelscope::python {

void bind_show(nanobind::module_& module);

}  // namespace texelscope::python
