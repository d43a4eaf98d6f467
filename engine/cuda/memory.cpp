// Device storage, which the host can read like any other.
#include "engine/cuda/memory.h"

#include <fmt/format.h>

#include <algorithm>

namespace texelscope::cuda {
namespace {

class DeviceStorage final : public Storage {
 public:
  DeviceStorage(void* address, Whereabouts where, CUstream stream)
      : address_(static_cast<std::byte*>(address)), where_(std::move(where)), stream_(stream) {}

  Device device() const override { return Device::cuda; }
  int ordinal() const override { return where_.ordinal; }
  bool writable() const override { return where_.writable; }
  std::byte* data() const override { return address_; }
  void read(std::ptrdiff_t offset, std::size_t bytes, void* to) const override {
    const UsingDevice device(ordinal());
    check(driver().cuMemcpyDtoHAsync(to, device_pointer(address_ + offset), bytes, stream_),
          "reading a result");
    check(driver().cuStreamSynchronize(stream_), "reading a result");
  }

 private:
  std::byte* address_;
  Whereabouts where_;
  CUstream stream_;
};

}  // namespace

std::shared_ptr<Storage> wrap(void* address, Whereabouts where, CUstream stream) {
  return std::make_shared<DeviceStorage>(address, std::move(where), stream);
}

Tensor allocate(int ordinal, const Shape& shape, const Layout& layout, DType dtype) {
  auto needs = requirements(shape, layout, dtype, {.base = 256});
  const UsingDevice device(ordinal);
  CUdeviceptr address = 0;
  check(driver().cuMemAlloc(&address, std::max<std::size_t>(needs.bytes, 1)),
        fmt::format("allocating {} {}", name_of(dtype), to_string(shape)));
  const Owned<CUdeviceptr> owned(address, driver().cuMemFree);
  return {std::move(needs),
          wrap(reinterpret_cast<void*>(address), {.ordinal = ordinal, .owner = owned.owner()})};
}

Tensor upload(int ordinal, const Tensor& tensor) {
  const bool here = tensor.device() == Device::cuda && tensor.ordinal() == ordinal &&
                    tensor.data() && tensor.is_dense();
  if (here && device_pointer(tensor.data()) % 16 == 0) return tensor;
  const Tensor dense = here ? tensor : tensor.to_host();
  Tensor copy = allocate(ordinal, tensor.shape(), tensor.layout(), tensor.dtype());
  const UsingDevice device(ordinal);
  const CUdeviceptr to = device_pointer(copy.data());
  check(here ? driver().cuMemcpyDtoDAsync(to, device_pointer(dense.data()), copy.bytes(), nullptr)
             : driver().cuMemcpyHtoDAsync(to, dense.data(), copy.bytes(), nullptr),
        "uploading an input");
  // Kernels run on streams that would not wait for the copy.
  check(driver().cuStreamSynchronize(nullptr), "uploading an input");
  return copy;
}

std::shared_ptr<Storage> Pool::take(std::size_t bytes, CUstream stream) {
  const UsingDevice device(ordinal_);
  std::call_once(made_, [&] {
    CUmemPoolProps properties{.allocType = CU_MEM_ALLOCATION_TYPE_PINNED};
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    properties.location.id = ordinal_;
    CUmemoryPool pool = nullptr;
    check(driver().cuMemPoolCreate(&pool, &properties), "making a memory pool");
    pool_ = {pool, driver().cuMemPoolDestroy};
    check(driver().cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &kept_),
          "making a memory pool");
  });
  CUdeviceptr address = 0;
  const auto status = driver().cuMemAllocFromPoolAsync(&address, std::max<std::size_t>(bytes, 1),
                                                       pool_.get(), stream);
  if (status != CUDA_SUCCESS) check(status, fmt::format("allocating {} bytes", bytes));
  auto* memory = reinterpret_cast<void*>(address);
  const auto give_back = [pool = pool_, stream](void* taken) {
    CUcontext context = pool.owner().get();
    if (driver().cuCtxPushCurrent(context) != CUDA_SUCCESS) return;
    driver().cuMemFreeAsync(device_pointer(taken), stream);
    driver().cuCtxPopCurrent(&context);
  };
  return wrap(memory, {.ordinal = ordinal_, .owner = {memory, give_back}}, stream);
}

}  // namespace texelscope::cuda
