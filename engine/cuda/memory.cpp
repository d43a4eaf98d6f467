// Device storage, which the host can read like any other.
#include "engine/cuda/memory.h"

#include <fmt/format.h>

#include "engine/cuda/device.h"

namespace texelscope::cuda {
namespace {

class DeviceStorage final : public Storage {
 public:
  DeviceStorage(int ordinal, void* address, std::shared_ptr<void> owner)
      : ordinal_(ordinal), address_(static_cast<std::byte*>(address)), owner_(std::move(owner)) {}

  int ordinal() const { return ordinal_; }
  Device device() const override { return Device::cuda; }
  std::byte* data() const override { return address_; }
  void read(std::ptrdiff_t offset, std::size_t bytes, void* to) const override {
    check(cudaSetDevice(ordinal_), "choosing the device");
    check(cudaMemcpy(to, address_ + offset, bytes, cudaMemcpyDeviceToHost), "reading a result");
  }

 private:
  int ordinal_;
  std::byte* address_;
  std::shared_ptr<void> owner_;
};

}  // namespace

std::shared_ptr<Storage> wrap(int ordinal, void* address, std::shared_ptr<void> owner) {
  return std::make_shared<DeviceStorage>(ordinal, address, std::move(owner));
}

Tensor allocate(int ordinal, const Shape& shape, const Layout& layout, DType dtype) {
  auto needs = requirements(shape, layout, dtype, {.base = 256});
  void* address = nullptr;
  check(cudaSetDevice(ordinal), "choosing the device");
  check(cudaMalloc(&address, std::max<std::size_t>(needs.bytes, 1)),
        fmt::format("allocating {} {}", name_of(dtype), to_string(shape)));
  return {std::move(needs), wrap(ordinal, address, {address, cudaFree})};
}

int ordinal_of(const Tensor& tensor) {
  const auto* storage = dynamic_cast<const DeviceStorage*>(tensor.storage().get());
  return storage ? storage->ordinal() : -1;
}

Tensor upload(int ordinal, const Tensor& tensor) {
  const bool here = ordinal_of(tensor) == ordinal && tensor.is_dense();
  if (here && reinterpret_cast<std::uintptr_t>(tensor.data()) % 16 == 0) return tensor;
  const Tensor dense = here ? tensor : tensor.to_host();
  Tensor copy = allocate(ordinal, tensor.shape(), tensor.layout(), tensor.dtype());
  check(cudaMemcpy(copy.data(), dense.data(), copy.bytes(), cudaMemcpyDefault),
        "uploading an input");
  // The copy may still be under way, and kernels run on streams that do not wait for it.
  check(cudaStreamSynchronize(nullptr), "uploading an input");
  return copy;
}

}  // namespace texelscope::cuda
