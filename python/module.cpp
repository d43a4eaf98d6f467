// texelscope._native: the engine's side of the Python package.
#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>

#include <cstring>

#include "engine/core/diagnostic.h"
#include "engine/cuda/nvrtc.h"
#include "python/script.h"
#include "python/show.h"
#include "python/streams.h"

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param)
  namespace nb = nanobind;
  using namespace texelscope;
  nb::set_leak_warnings(false);  // arrays that other libraries still hold at exit are no leak

  const nb::object error = nb::steal(PyErr_NewExceptionWithDoc(
      "texelscope.Error", "A fault in a script, an array or a file, or of the GPU.", nullptr,
      nullptr));
  module.attr("Error") = error;
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Error& fault) {
          const auto length = static_cast<Py_ssize_t>(std::strlen(fault.what()));
          const nb::object message =
              nb::steal(PyUnicode_DecodeUTF8(fault.what(), length, "replace"));
          PyErr_SetObject(static_cast<PyObject*>(type), message.ptr());
        }
      },
      error.ptr());

  module.attr("version") = TEXELSCOPE_VERSION;
  module.def("look_for_nvrtc_in", cuda::look_for_nvrtc_in);
  python::bind_arrays(module);
  python::bind_streams(module);
  python::bind_script(module);
  python::bind_show(module);
}
