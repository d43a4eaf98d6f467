// DLPack counts strides in elements, and has no names for axes.
#include "engine/runtime/dlpack.h"

#include <dlpack/dlpack.h>
#include <fmt/format.h>

#include <cstring>

#include "engine/core/diagnostic.h"
#include "engine/cuda/memory.h"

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

class BorrowedStorage final : public Storage {
 public:
  BorrowedStorage(std::byte* address, std::shared_ptr<void> owner)
      : address_(address), owner_(std::move(owner)) {}
  Device device() const override { return Device::cpu; }
  std::byte* data() const override { return address_; }
  void read(std::ptrdiff_t offset, std::size_t bytes, void* to) const override {
    std::memcpy(to, address_ + offset, bytes);
  }

 private:
  std::byte* address_;
  std::shared_ptr<void> owner_;
};

struct Export {
  Tensor tensor;
  Shape shape;
  Shape strides;
  DLManagedTensorVersioned managed;
};

}  // namespace

DLManagedTensorVersioned* to_dlpack(const Tensor& tensor) {
  const bool addressable = tensor.device() == Device::cpu || cuda::ordinal_of(tensor) >= 0;
  auto kept = std::make_unique<Export>(addressable ? tensor : tensor.to_host(), tensor.shape());
  const Tensor& shared = kept->tensor;
  for (const auto stride : shared.strides())
    kept->strides.push_back(stride / static_cast<std::int64_t>(size_of(tensor.dtype())));
  const DLDevice device = shared.device() == Device::cpu
                              ? DLDevice{kDLCPU, 0}
                              : DLDevice{kDLCUDA, cuda::ordinal_of(shared)};
  kept->managed = {.version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION},
                   .manager_ctx = kept.get(),
                   .deleter =
                       [](DLManagedTensorVersioned* self) {
                         std::unique_ptr<Export>(static_cast<Export*>(self->manager_ctx)).reset();
                       },
                   .dl_tensor = {shared.data(), device, shared.rank(), dlpack_type(shared.dtype()),
                                 kept->shape.data(), kept->strides.data(), 0}};
  return &kept.release()->managed;
}

Tensor from_dlpack(DLManagedTensorVersioned* managed, Layout layout) {
  if (managed->version.major != DLPACK_MAJOR_VERSION) {
    throw Error(fmt::format("this tensor is DLPack version {}, not {}", managed->version.major,
                            DLPACK_MAJOR_VERSION));
  }
  const DLTensor& theirs = managed->dl_tensor;
  const auto device = theirs.device.device_type;
  if (device != kDLCPU && device != kDLCUDAHost && device != kDLCUDA) {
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
  auto* address = static_cast<std::byte*>(theirs.data) + theirs.byte_offset;
  const std::shared_ptr<void> owner(managed, [](DLManagedTensorVersioned* self) {
    if (self->deleter) self->deleter(self);
  });
  if (device == kDLCUDA)
    return {std::move(needs), cuda::wrap(theirs.device.device_id, address, owner)};
  return {std::move(needs), std::make_shared<BorrowedStorage>(address, owner)};
}

}  // namespace texelscope
