#include "python/show.h"

#include <fmt/format.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "engine/core/diagnostic.h"
#include "engine/core/likely_layout.h"
#include "engine/core/picture_axes.h"
#include "link/show.h"
#include "python/arrays.h"

namespace texelscope::python {
namespace {

link::Array array_to_send(const Array& array, const std::string& layout, std::uintptr_t stream) {
  const Tensor& tensor = array.tensor;
  return {.data = tensor.data(),
          .type = array.bfloat16 ? link::Type::bfloat16 : static_cast<link::Type>(tensor.dtype()),
          .shape = tensor.shape(),
          .strides = tensor.strides(),
          .layout = layout,
          .device = tensor.device() == Device::cuda ? tensor.ordinal() : link::on_host,
          .stream = as_stream(stream)};
}

void check_frame(const std::string& name, const Array& array, const std::string& layout) {
  check_layout(layout, array.tensor.shape());
  const std::string fault = link::fault_in(name, array_to_send(array, layout, 0));
  if (!fault.empty()) throw Error(fmt::format("cannot show {:?}: {}", name, fault));
}

// Throws Error for the caller's mistakes, and returns any other fault.
std::string send_frame(const std::string& name, const Array& array, const std::string& layout,
                       std::uintptr_t stream) {
  std::string fault = link::send(name, array_to_send(array, layout, stream));
  if (!fault.empty()) check_frame(name, array, layout);
  return fault;
}

std::tuple<Shape, int, int, int> picture_of(const Array& array, const std::string& layout) {
  const Shape& shape = array.tensor.shape();
  const auto [y, x, channel] = picture_axes(shape, layout.empty() ? likely_layout(shape) : layout);
  return {shape, y, x, channel};
}

}  // namespace

void bind_show(nb::module_& module) {
  const nb::call_guard<nb::gil_scoped_release> unlocked;
  module.def("check_frame", check_frame);
  module.def("send_frame", send_frame, unlocked);
  module.def("flush_frames", texelscope::flush, unlocked);
  module.def("has_viewer", link::has_viewer);
  module.def("set_program", link::set_program);
  module.def("socket_path", link::socket_path);
  module.def("picture_of", picture_of);
}

}  // namespace texelscope::python
