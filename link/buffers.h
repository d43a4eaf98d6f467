// The memory that holds a frame from `show` until the viewer has it.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <memory>
#include <vector>

#include "driver.h"
#include "protocol.h"

namespace texelscope::link::detail {

using Clock = std::chrono::steady_clock;

/// Up to here, a frame is too small to be worth sharing.
inline constexpr std::size_t small_frame = 16 << 10;

class Buffer {
 public:
  Buffer() = default;
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  virtual ~Buffer() = default;

  /// A descriptor by which another process can read it, and in `message` what else that takes.
  /// There may be none.
  virtual Descriptor share(wire::Message& message) const = 0;
  /// Its first `count` bytes on the host, in `spare` if they are not there already. Null on
  /// failure.
  virtual const char* read(std::size_t count, std::vector<char>& spare) const = 0;

  std::size_t capacity = 0;  // 0 if it could not be made
  int device = -1;

  /// Copies into it that the GPU has yet to finish, and the one stream that they are on.
  std::atomic<int> pending{0};
  unsigned long long stream = 0;
  std::atomic<bool> spoilt{false};

  // The Shelf's lock guards these.
  int users = 0;
  Clock::time_point last_used;
};

class HostBuffer final : public Buffer {
 public:
  explicit HostBuffer(std::size_t bytes) {
    // The program needs its descriptors, and passing its limit on files' sizes would end it.
    rlimit largest{};
    ::getrlimit(RLIMIT_FSIZE, &largest);
    if (bytes > small_frame && bytes < largest.rlim_cur && files() < 64)
      file_ = Descriptor(::memfd_create("texelscope", MFD_CLOEXEC));
    if (file_ && ::ftruncate(file_.get(), static_cast<off_t>(bytes)) != 0) file_ = Descriptor();
    if (file_) ++files();
    const int kind = MAP_POPULATE | (file_ ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS);
    bytes = std::max<std::size_t>(bytes, 1);
    void* memory = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, kind, file_.get(), 0);
    if (memory == MAP_FAILED) return;
    data_ = static_cast<char*>(memory);
    capacity = bytes;
  }
  ~HostBuffer() override {
    if (data_) ::munmap(data_, capacity);
    if (file_) --files();
  }

  char* data() const { return data_; }
  Descriptor share(wire::Message& message) const override {
    message.carrier = wire::Carrier::host_memory;
    return Descriptor(::fcntl(file_.get(), F_DUPFD_CLOEXEC, 0));
  }
  const char* read(std::size_t /*count*/, std::vector<char>& /*spare*/) const override {
    return data_;
  }

 private:
  static std::atomic<int>& files() {
    static std::atomic<int> count{0};
    return count;
  }

  Descriptor file_;
  char* data_ = nullptr;
};

/// Our own allocation, since those of most programs cannot be shared.
class DeviceBuffer final : public Buffer {
 public:
  DeviceBuffer(const Driver& cuda, int ordinal, std::size_t bytes) : cuda_(cuda) {
    device = ordinal;
    Allocation allocation = 0;
    for (const int shared_as : {posix_descriptor, 0}) {  // WSL2 has no such descriptors
      AllocationProperties properties;
      properties.shared_as = shared_as;
      properties.device = ordinal;
      std::size_t unit = 1;
      status_ = cuda.granularity(&unit, &properties, 0);
      bytes = (bytes + unit - 1) / unit * unit;
      if (status_ == 0) status_ = cuda.allocate(&allocation, bytes, &properties, 0);
      if (status_ == 0) break;
    }
    if (status_ != 0) return;
    mapping_ = std::make_unique<Mapping>(cuda, ordinal, allocation, bytes);
    status_ = mapping_->status();
    if (status_ == 0) capacity = bytes;
  }

  int status() const { return status_; }
  DevicePointer address() const { return mapping_->address(); }

  Descriptor share(wire::Message& message) const override {
    const OnDevice here(cuda_, device);
    message.carrier = wire::Carrier::cuda_memory;
    message.buffer = id_;
    message.buffer_bytes = capacity;
    cuda_.device_uuid(message.device, device);
    int number = -1;
    if (cuda_.export_allocation(&number, mapping_->allocation(), posix_descriptor, 0) != 0)
      return Descriptor();
    ::fcntl(number, F_SETFD, FD_CLOEXEC);
    return Descriptor(number);
  }

  const char* read(std::size_t count, std::vector<char>& spare) const override {
    // Our own stream waits for none of the program's, and short copies keep the driver free for it.
    constexpr unsigned non_blocking = 1;
    constexpr std::size_t piece = 2 << 20;
    const OnDevice here(cuda_, device);
    CUstream_st* own = nullptr;
    if (cuda_.create_stream(&own, non_blocking) != 0) return nullptr;
    spare.resize(count);
    int status = 0;
    for (std::size_t at = 0; at < count && status == 0; at += piece)
      status = cuda_.copy_to_host(&spare[at], address() + at, std::min(piece, count - at), own);
    if (status == 0) status = cuda_.await_stream(own);
    cuda_.destroy_stream(own);
    return status == 0 ? spare.data() : nullptr;
  }

 private:
  static std::uint64_t next_id() {
    static std::atomic<std::uint64_t> count{0};
    return ++count;
  }

  const Driver& cuda_;
  std::uint64_t id_ = next_id();
  int status_ = 0;
  std::unique_ptr<Mapping> mapping_;
};

}  // namespace texelscope::link::detail
