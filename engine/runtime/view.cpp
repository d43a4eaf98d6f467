// Storage that owns nothing.
#include "engine/runtime/view.h"

#include <fmt/format.h>

#include <cstring>

#include "engine/core/diagnostic.h"
#include "engine/cuda/memory.h"

namespace texelscope {
namespace {

class BorrowedStorage final : public Storage {
 public:
  BorrowedStorage(void* address, Whereabouts where)
      : address_(static_cast<std::byte*>(address)), where_(std::move(where)) {}

  Device device() const override { return Device::cpu; }
  bool writable() const override { return where_.writable; }
  std::byte* data() const override { return address_; }
  void read(std::ptrdiff_t offset, std::size_t bytes, void* to) const override {
    if (!address_) throw Error("a placeholder has no elements", "give each run a real tensor");
    std::memcpy(to, address_ + offset, bytes);
  }

 private:
  std::byte* address_;
  Whereabouts where_;
};

}  // namespace

Tensor view_of(void* first, Requirements needs, Whereabouts where) {
  if (needs.strides.size() != needs.shape.size()) {
    throw Error(fmt::format("the shape {} needs {} strides, not {}", to_string(needs.shape),
                            needs.shape.size(), needs.strides.size()));
  }
  if (where.device == Device::cuda) return {std::move(needs), cuda::wrap(first, std::move(where))};
  return {std::move(needs), std::make_shared<BorrowedStorage>(first, std::move(where))};
}

Tensor placeholder(Requirements needs) {
  return view_of(nullptr, std::move(needs), {.writable = false});
}

}  // namespace texelscope
