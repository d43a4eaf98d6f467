// Host storage, strides, and reading a tensor from wherever it lives.
#include "engine/core/tensor.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "engine/core/diagnostic.h"

namespace texelscope {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;

std::size_t round_up(std::size_t value, std::size_t step) {
  return (value + step - 1) / step * step;
}

class HostStorage final : public Storage {
 public:
  // calloc takes large blocks from the kernel as zero pages, which cost nothing until written.
  HostStorage(std::size_t bytes, std::size_t alignment) {
    if (bytes >= 2 * huge_page) alignment = std::max(alignment, huge_page);
    block_.reset(std::calloc(bytes + alignment, 1));
    if (!block_) throw Error(fmt::format("out of memory while allocating {} bytes", bytes));
    const auto address = reinterpret_cast<std::uintptr_t>(block_.get());
    data_ = static_cast<std::byte*>(block_.get()) + (round_up(address, alignment) - address);
    if (alignment >= huge_page) madvise(data_, bytes, MADV_HUGEPAGE);
  }

  Device device() const override { return Device::cpu; }
  std::byte* data() const override { return data_; }
  void read(std::ptrdiff_t offset, std::size_t bytes, void* to) const override {
    std::memcpy(to, data_ + offset, bytes);
  }

 private:
  std::unique_ptr<void, decltype(&std::free)> block_{nullptr, std::free};
  std::byte* data_ = nullptr;
};

// Copies `from`, with strides, into dense memory at `to`, and returns where that ends.
std::byte* gather(const Requirements& needs, std::size_t axis, const std::byte* from,
                  std::byte* to) {
  const auto item = size_of(needs.dtype);
  const auto size = needs.shape[axis];
  const bool last = axis + 1 == needs.shape.size();
  if (last && std::cmp_equal(needs.strides[axis], item)) {
    return std::copy_n(from, size * item, to);
  }
  for (std::int64_t i = 0; i < size; ++i, from += needs.strides[axis]) {
    to = last ? std::copy_n(from, item, to) : gather(needs, axis + 1, from, to);
  }
  return to;
}

}  // namespace

Requirements requirements(Shape shape, Layout layout, DType dtype, Alignment alignment) {
  const auto count = element_count(shape);
  check_layout(layout, shape);
  for (const auto bytes : {alignment.base, alignment.row}) {
    if (!std::has_single_bit(bytes) || bytes > huge_page) {
      throw Error(fmt::format("an alignment must be a power of two up to 2 MiB, not {}", bytes));
    }
  }
  alignment.base = std::max({alignment.base, alignment.row, size_of(dtype)});
  const auto row_axis = layout.empty() ? shape.size() - 2 : layout.find('H');
  Shape strides(shape.size());
  std::size_t stride = size_of(dtype);
  for (auto axis = shape.size(); axis-- > 0;) {
    if (axis == row_axis) stride = round_up(stride, alignment.row);
    strides[axis] = static_cast<std::int64_t>(stride);
    if (__builtin_mul_overflow(stride, std::max<std::int64_t>(shape[axis], 1), &stride)) {
      throw Error(fmt::format("the shape {} has too many elements", to_string(shape)));
    }
  }
  return {std::move(shape), std::move(layout), dtype, strides, alignment, count ? stride : 0};
}

std::size_t host_memory() {
  static const auto bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE);
  return bytes;
}

void check_host_memory(std::size_t bytes, const Shape& shape, DType dtype) {
  const auto memory = host_memory();
  if (bytes <= memory) return;
  constexpr double gib = 1 << 30;
  throw Error(fmt::format("{} {} needs {:.1f} GiB, and this machine has {:.1f} GiB", name_of(dtype),
                          to_string(shape), bytes / gib, memory / gib),
              "use a smaller size or a narrower type");
}

Tensor::Tensor() : Tensor({0}, "", DType::float32) {}

Tensor::Tensor(Shape shape, Layout layout, DType dtype)
    : Tensor(texelscope::requirements(std::move(shape), std::move(layout), dtype)) {}

Tensor::Tensor(const Requirements& needs) : needs_(needs) {
  check_host_memory(needs.bytes, needs.shape, needs.dtype);
  storage_ = std::make_shared<HostStorage>(needs.bytes, needs.alignment.base);
}

Tensor::Tensor(Requirements needs, std::shared_ptr<Storage> storage)
    : needs_(std::move(needs)), storage_(std::move(storage)) {}

bool Tensor::is_dense() const {
  if (size() == 0) return true;
  auto dense = static_cast<std::int64_t>(size_of(dtype()));
  for (int axis = rank(); axis-- > 0; dense *= shape()[axis]) {
    if (shape()[axis] > 1 && strides()[axis] != dense) return false;
  }
  return true;
}

std::pair<std::ptrdiff_t, std::ptrdiff_t> Tensor::reach() const {
  if (size() == 0) return {0, 0};
  std::ptrdiff_t low = 0;
  auto high = static_cast<std::ptrdiff_t>(size_of(dtype()));
  for (int axis = 0; axis < rank(); ++axis)
    (strides()[axis] < 0 ? low : high) += strides()[axis] * (shape()[axis] - 1);
  return {low, high};
}

std::ptrdiff_t Tensor::offset_of(const Shape& index) const {
  std::ptrdiff_t offset = 0;
  bool inside = index.size() == shape().size();
  for (int axis = 0; inside && axis < rank(); ++axis) {
    const auto size = shape()[axis];
    inside = index[axis] >= -size && index[axis] < size;
    if (inside) offset += (index[axis] < 0 ? index[axis] + size : index[axis]) * strides()[axis];
  }
  if (!inside) {
    throw Error(
        fmt::format("the index {} is outside the shape {}", to_string(index), to_string(shape())));
  }
  return offset;
}

double Tensor::at(const Shape& index) const {
  std::array<std::byte, 8> element{};
  storage_->read(offset_of(index), size_of(dtype()), element.data());
  return read_element(dtype(), element.data());
}

void Tensor::set(const Shape& index, double value) {
  if (device() != Device::cpu) {
    throw Error("this tensor is on the GPU and cannot be written here", "call to_host() first");
  }
  if (!writable()) throw Error("this tensor is read-only");
  write_element(dtype(), data() + offset_of(index), value);
}

Tensor Tensor::to_host() const {
  const bool dense = is_dense();
  const bool here = device() == Device::cpu && data();
  if (dense && here) return *this;
  Tensor copy(shape(), layout(), dtype());
  if (copy.size() == 0) return copy;
  if (dense) {
    storage_->read(0, copy.bytes(), copy.data());
  } else if (here) {
    gather(needs_, 0, data(), copy.data());
  } else {
    const auto [low, high] = reach();
    const Tensor all({high - low}, "", DType::uint8);
    storage_->read(low, all.bytes(), all.data());
    gather(needs_, 0, all.data() - low, copy.data());
  }
  return copy;
}

Tensor Tensor::reshaped(Shape shape, Layout layout) const {
  if (element_count(shape) != size()) {
    throw Error(fmt::format("cannot reshape {} to {}", to_string(this->shape()), to_string(shape)));
  }
  return {texelscope::requirements(std::move(shape), std::move(layout), dtype()),
          is_dense() ? storage_ : to_host().storage_};
}

}  // namespace texelscope
