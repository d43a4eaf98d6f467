// DLPack counts strides in elements, and has no names for axes.
#include "engine/runtime/dlpack.h"

#include <dlpack/dlpack.h>
#include <fmt/format.h>

#include "engine/core/diagnostic.h"
#include "engine/runtime/view.h"

namespace texelscope {
namespace {

DLDataType dlpack_type(DType type) {
  const auto code = is_float(type)      ? kDLFloat
                    : is_signed(type)   ? kDLInt
                    : is_unsigned(type) ? kDLUInt
                                        : kDLBool;
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * size_of(type)), 1};
}

DType our_type(DLDataType theirs) {
  for (int i = 0; i < dtype_count; ++i) {
    const DLDataType ours = dlpack_type(static_cast<DType>(i));
    if (ours.code == theirs.code && ours.bits == theirs.bits && theirs.lanes == 1)
      return static_cast<DType>(i);
  }
  throw Error(fmt::format("DLPack type {} with {} bits and {} lanes is none of ours", theirs.code,
                          theirs.bits, theirs.lanes),
              "convert it to bool, an integer, float16, float32 or float64");
}

template <class Managed>
Managed* export_as(const Tensor& tensor) {
  struct Export {
    Tensor tensor;
    Shape shape;
    Shape strides;
    Managed managed;
  };
  auto kept = std::make_unique<Export>(tensor.data() ? tensor : tensor.to_host(), tensor.shape());
  const Tensor& shared = kept->tensor;
  const auto item = static_cast<std::int64_t>(size_of(shared.dtype()));
  for (const auto stride : shared.strides()) {
    if (stride % item != 0) {
      throw Error(
          fmt::format("DLPack counts strides in elements, and cannot describe {} bytes of {}",
                      stride, name_of(shared.dtype())),
          "call to_host() first");
    }
    kept->strides.push_back(stride / item);
  }
  const DLDevice device{shared.device() == Device::cpu ? kDLCPU : kDLCUDA, shared.ordinal()};
  kept->managed.dl_tensor = {
      shared.data(),        device, shared.rank(), dlpack_type(shared.dtype()), kept->shape.data(),
      kept->strides.data(), 0};
  kept->managed.manager_ctx = kept.get();
  kept->managed.deleter = [](Managed* self) {
    std::unique_ptr<Export>(static_cast<Export*>(self->manager_ctx)).reset();
  };
  return &kept.release()->managed;
}

template <class Managed>
Tensor import_from(Managed* managed, Layout layout, bool writable) {
  const DLTensor& theirs = managed->dl_tensor;
  const auto device = theirs.device.device_type;
  const bool on_gpu = device == kDLCUDA || device == kDLCUDAManaged;
  if (device != kDLCPU && device != kDLCUDAHost && !on_gpu) {
    throw Error(
        fmt::format("DLPack device type {} is neither the host nor CUDA", static_cast<int>(device)),
        "copy the tensor to one of those");
  }
  const DType type = our_type(theirs.dtype);
  auto needs = requirements({theirs.shape, theirs.shape + theirs.ndim}, std::move(layout), type,
                            {.base = 1});
  for (int axis = 0; theirs.strides && axis < theirs.ndim; ++axis) {
    needs.strides[axis] = theirs.strides[axis] * static_cast<std::int64_t>(size_of(type));
  }
  const auto release = [](Managed* self) {
    if (self->deleter) self->deleter(self);
  };
  return view_of(static_cast<std::byte*>(theirs.data) + theirs.byte_offset, std::move(needs),
                 {.device = on_gpu ? Device::cuda : Device::cpu,
                  .ordinal = on_gpu ? theirs.device.device_id : 0,
                  .writable = writable,
                  .owner = {managed, release}});
}

}  // namespace

DLManagedTensorVersioned* to_dlpack(const Tensor& tensor) {
  auto* managed = export_as<DLManagedTensorVersioned>(tensor);
  managed->version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
  managed->flags = !tensor.data()      ? DLPACK_FLAG_BITMASK_IS_COPIED
                   : tensor.writable() ? 0
                                       : DLPACK_FLAG_BITMASK_READ_ONLY;
  return managed;
}

DLManagedTensor* to_unversioned_dlpack(const Tensor& tensor) {
  if (!tensor.writable())
    throw Error("this tensor is read-only, which DLPack's older struct cannot say",
                "use to_dlpack");
  return export_as<DLManagedTensor>(tensor);
}

Tensor from_dlpack(DLManagedTensorVersioned* managed, Layout layout) {
  if (managed->version.major != DLPACK_MAJOR_VERSION) {
    throw Error(fmt::format("this tensor is DLPack version {}, not {}", managed->version.major,
                            DLPACK_MAJOR_VERSION));
  }
  return import_from(managed, std::move(layout), !(managed->flags & DLPACK_FLAG_BITMASK_READ_ONLY));
}

Tensor from_dlpack(DLManagedTensor* managed, Layout layout) {
  return import_from(managed, std::move(layout), true);
}

}  // namespace texelscope
