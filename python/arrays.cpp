// Three ways in: the buffer protocol, a DLPack capsule, and a bare address. Two out: NumPy, DLPack.
#include "python/arrays.h"

#include <dlpack/dlpack.h>
#include <fmt/format.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "engine/core/diagnostic.h"
#include "engine/runtime/dlpack.h"
#include "engine/runtime/view.h"
#include "python/streams.h"

namespace texelscope::python {
namespace {

using namespace nb::literals;

constexpr const char* usable_types = "convert it to bool, an integer type or a real float type";

// The last user of a tensor may be any thread, and Python's objects need the interpreter's lock.
template <class T>
std::shared_ptr<T> released_under_lock(std::unique_ptr<T> held, void (*release)(T*) = nullptr) {
  return {held.release(), [release](T* last) {
            const nb::gil_scoped_acquire lock;
            const std::unique_ptr<T> owned(last);
            if (release) release(last);
          }};
}

// The format is that of Python's struct module.
DType type_of(const Py_buffer& buffer) {
  std::string_view format = buffer.format;
  if (format.starts_with('>') || format.starts_with('!')) {
    throw Error("this array is big-endian", "convert it: a.astype(a.dtype.newbyteorder('='))");
  }
  format.remove_prefix(std::min(format.find_first_not_of("@=<^"), format.size()));
  const auto among = [&](std::string_view letters) {
    return format.size() == 1 && letters.contains(format[0]);
  };
  for (int i = 0; i < dtype_count; ++i) {
    const auto type = static_cast<DType>(i);
    const auto* letters = is_float(type)      ? "efd"
                          : is_signed(type)   ? "bhilqn"
                          : is_unsigned(type) ? "BHILQN"
                                              : "?";
    if (among(letters) && std::cmp_equal(size_of(type), buffer.itemsize)) return type;
  }
  throw Error(fmt::format("this array's elements, of format \"{}\", are not real numbers", format),
              usable_types);
}

Array from_buffer(nb::handle exporter, bool bfloat16) {
  auto filled = std::make_unique<Py_buffer>();
  if (PyObject_GetBuffer(exporter.ptr(), filled.get(), PyBUF_RECORDS_RO) != 0)
    throw nb::python_error();
  const auto buffer = released_under_lock(std::move(filled), PyBuffer_Release);
  auto needs = requirements({buffer->shape, buffer->shape + buffer->ndim}, "", type_of(*buffer));
  if (buffer->strides) needs.strides.assign(buffer->strides, buffer->strides + buffer->ndim);
  return {view_of(buffer->buf, std::move(needs), {.writable = !buffer->readonly, .owner = buffer}),
          bfloat16};
}

template <class Managed>
Array consume(const nb::capsule& capsule, const char* used_name) {
  auto* managed = static_cast<Managed*>(capsule.data());
  DLDataType& type = managed->dl_tensor.dtype;
  const bool bfloat16 = type.code == kDLBfloat && type.bits == 16;
  if (bfloat16) type.code = kDLUInt;
  Array array{from_dlpack(managed), bfloat16};
  PyCapsule_SetName(capsule.ptr(), used_name);  // so that it no longer calls the deleter
  return array;
}

Array from_capsule(const nb::capsule& capsule) {
  if (PyCapsule_IsValid(capsule.ptr(), "dltensor_versioned"))
    return consume<DLManagedTensorVersioned>(capsule, "used_dltensor_versioned");
  if (PyCapsule_IsValid(capsule.ptr(), "dltensor"))
    return consume<DLManagedTensor>(capsule, "used_dltensor");
  throw Error("`__dlpack__` gave a capsule that is used up, or is not DLPack's");
}

Array from_device_address(std::uintptr_t address, Shape shape, Shape strides,
                          const std::string& dtype, int ordinal, nb::object owner) {
  const bool bfloat16 = dtype == "bfloat16";
  const auto type = bfloat16 ? DType::uint16 : dtype_named(dtype);
  if (!type) throw Error(fmt::format("this array's type is {}", dtype), usable_types);
  auto needs = requirements(std::move(shape), "", *type);
  needs.strides = std::move(strides);
  const auto kept = released_under_lock(std::make_unique<nb::object>(std::move(owner)));
  return {view_of(reinterpret_cast<void*>(address), std::move(needs),
                  {.device = Device::cuda, .ordinal = ordinal, .owner = kept}),
          bfloat16};
}

nb::object to_numpy(const Array& array) {
  auto kept = std::make_unique<Tensor>(array.tensor.to_host());
  const Tensor& tensor = *kept;
  const nb::capsule owner(kept.release(), [](void* last) noexcept {
    const std::unique_ptr<Tensor> owned(static_cast<Tensor*>(last));
  });
  using enum nb::dlpack::dtype_code;
  const DType type = tensor.dtype();
  const auto code = is_float(type)      ? Float
                    : is_signed(type)   ? Int
                    : is_unsigned(type) ? UInt
                                        : Bool;
  const std::vector<std::size_t> shape(tensor.shape().begin(), tensor.shape().end());
  const nb::dlpack::dtype theirs{static_cast<std::uint8_t>(code),
                                 static_cast<std::uint8_t>(8 * size_of(type)), 1};
  const nb::object made =
      nb::ndarray<nb::numpy>(tensor.data(), shape.size(), shape.data(), owner, nullptr, theirs)
          .cast();
  // NumPy has two types for each 64-bit integer, and other libraries know only the usual one.
  const bool long_long = is_integer(type) && size_of(type) == 8;
  return long_long ? made.attr("view")(std::string(name_of(type))) : made;
}

template <class Managed>
nb::object capsule_of(Managed* managed) {
  static constexpr const char* name =
      std::is_same_v<Managed, DLManagedTensor> ? "dltensor" : "dltensor_versioned";
  return nb::steal(PyCapsule_New(managed, name, [](PyObject* capsule) {
    if (!PyCapsule_IsValid(capsule, name)) return;  // a consumer has it
    auto* unused = static_cast<Managed*>(PyCapsule_GetPointer(capsule, name));
    unused->deleter(unused);
  }));
}

// In DLPack, no stream means the default one, and -1 asks for no waiting.
nb::object to_capsule(const Array& array, std::optional<std::intptr_t> stream,
                      std::optional<std::pair<int, int>> max_version, const nb::kwargs&) {
  const Tensor& tensor = array.tensor;
  if (tensor.device() == Device::cuda && stream != -1)
    order_streams(tensor.ordinal(), array.stream, stream.value_or(0));
  if (max_version && max_version->first >= 1) return capsule_of(to_dlpack(tensor));
  return capsule_of(to_unversioned_dlpack(tensor));
}

}  // namespace

void bind_arrays(nb::module_& module) {
  nb::class_<Array>(module, "Array", "Memory that any library can take, by DLPack.")
      .def_static("from_buffer", from_buffer, "exporter"_a, "bfloat16"_a = false)
      .def_static("from_capsule", from_capsule)
      .def_static("from_device_address", from_device_address)
      .def("to_numpy", to_numpy)
      .def("__dlpack__", to_capsule, nb::kw_only(), "stream"_a = nb::none(),
           "max_version"_a = nb::none(), "rest"_a)
      .def("__dlpack_device__", [](const Array& array) {
        const bool cpu = array.tensor.device() == Device::cpu;
        return std::pair<int, int>(cpu ? kDLCPU : kDLCUDA, array.tensor.ordinal());
      });
}

}  // namespace texelscope::python
