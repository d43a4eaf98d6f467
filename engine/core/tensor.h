// An array with a type, a shape and named axes, in host or device memory.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <memory>
#include <string>
#include <utility>

#include "dtype.h"
#include "shape.h"

namespace texelscope {

enum class Device { cpu, cuda };

/// Memory that tensors share. Back ends derive their own kinds.
class Storage {
 public:
  Storage() = default;
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  virtual ~Storage() = default;

  virtual Device device() const = 0;
  /// An address on `device()`; null for memory that has none, such as a CUDA array.
  virtual std::byte* data() const = 0;
  /// Copies bytes to the host, from wherever they are.
  virtual void read(std::ptrdiff_t offset, std::size_t bytes, void* to) const = 0;
  /// The CUDA device's number; 0 on the host.
  virtual int ordinal() const { return 0; }
  virtual bool writable() const { return true; }
};

/// Where memory that is not ours is, and on what terms.
struct Whereabouts {
  Device device = Device::cpu;
  int ordinal = 0;
  bool writable = true;
  std::shared_ptr<void> owner = {};  // kept for as long as a tensor uses the memory
};

struct Alignment {
  std::size_t base = 64;  // of the first element, in bytes; a power of two
  std::size_t row = 1;    // of each step along H (unnamed: the second last axis); likewise
};

/// The memory that a tensor needs.
struct Requirements {
  Shape shape;
  Layout layout;
  DType dtype = DType::float32;
  Shape strides;  // in bytes
  Alignment alignment;
  std::size_t bytes = 0;
};

/// Throws Error for a bad shape, layout or alignment.
Requirements requirements(Shape shape, Layout layout, DType dtype, Alignment alignment = {});

/// This machine's memory, in bytes.
std::size_t host_memory();
/// Throws Error if `bytes` is more than this machine's memory. Call it before allocating.
void check_host_memory(std::size_t bytes, const Shape& shape, DType dtype);

/// Copies of a Tensor share its elements.
class Tensor {
 public:
  /// No elements: float32 of shape (0,).
  Tensor();
  /// Zeros, dense, on the host.
  Tensor(Shape shape, Layout layout, DType dtype);
  /// Zeros, on the host.
  explicit Tensor(const Requirements& needs);
  /// A view of `storage`, whose address is that of the first element.
  Tensor(Requirements needs, std::shared_ptr<Storage> storage);

  const Shape& shape() const { return needs_.shape; }
  const Layout& layout() const { return needs_.layout; }
  DType dtype() const { return needs_.dtype; }
  const Shape& strides() const { return needs_.strides; }  // in bytes
  const Requirements& requirements() const { return needs_; }
  int rank() const { return static_cast<int>(needs_.shape.size()); }
  std::int64_t size() const { return element_count(needs_.shape); }
  std::size_t bytes() const { return needs_.bytes; }
  Device device() const { return storage_->device(); }
  /// The CUDA device's number; 0 on the host.
  int ordinal() const { return storage_->ordinal(); }
  bool writable() const { return storage_->writable(); }
  const std::shared_ptr<Storage>& storage() const { return storage_; }
  bool is_dense() const;
  /// The half-open range of bytes in which its elements lie, counted from the first element.
  std::pair<std::ptrdiff_t, std::ptrdiff_t> reach() const;

  /// The first element's address on `device()`.
  template <class T = std::byte>
  T* data() const {
    return reinterpret_cast<T*>(storage_->data());
  }

  /// One element, from any device. Negative indices count from the end; bad ones throw Error.
  double at(const Shape& index) const;
  /// The same element, exactly, as NumPy prints it.
  std::string text_at(const Shape& index) const;
  /// Writes one element of a writable host tensor.
  void set(const Shape& index, double value);

  /// Dense and on the host: this tensor if it is already, else a copy.
  Tensor to_host() const;
  /// The same dense elements under another shape and layout.
  Tensor reshaped(Shape shape, Layout layout = {}) const;

 private:
  std::ptrdiff_t offset_of(const Shape& index) const;

  Requirements needs_;
  std::shared_ptr<Storage> storage_;
};

/// As NumPy's `print` shows it, from any device. Large tensors are summarised.
std::string to_string(const Tensor& tensor);
std::ostream& operator<<(std::ostream& stream, const Tensor& tensor);

}  // namespace texelscope
