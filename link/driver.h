// The part of NVIDIA's driver API that the link uses, declared here so that it needs no toolkit.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>

#include "system.h"

struct CUstream_st;  // a cudaStream_t and a CUstream both point to one

namespace texelscope::link::detail {

using Handle = void*;
using DevicePointer = unsigned long long;
using Allocation = unsigned long long;

// These have the layouts of the driver's own structures, whose names are beside them.
inline constexpr int posix_descriptor = 1;  // CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR

struct AllocationProperties {  // CUmemAllocationProp
  int pinned = 1, shared_as = posix_descriptor, on_device = 1, device = 0;
  void* unused[2] = {};
};

struct Access {  // CUmemAccessDesc
  int on_device = 1, device = 0, read_and_write = 3;
};

struct ArrayDescription {  // CUDA_ARRAY3D_DESCRIPTOR
  std::size_t width, height, depth;
  int format;
  unsigned channels, flags;
  static constexpr unsigned layered_or_cube = 0x1 | 0x4;
};

struct ResourceDescription {  // CUDA_RESOURCE_DESC
  enum Kind : int { array, mipmapped, linear, pitched } kind;
  void* memory;
  int format;
  unsigned channels;
  std::size_t width, height, pitch;  // of a linear one, `width` is its bytes
  char unused[96];
};

struct TextureDescription {  // CUDA_TEXTURE_DESC
  int address[3], linear;
  unsigned flags, unused[5];
  float border[4];
  int reserved[12];
  static constexpr unsigned read_as_integer = 0x1;
};

struct Copy {  // CUDA_MEMCPY3D
  enum Memory : int { unset, in_host, in_device, in_array };
  struct Side {
    std::size_t origin[4];
    Memory memory;
    const void* host;
    DevicePointer device;
    Handle array, reserved;
    std::size_t pitch, height;
  } from, to;
  std::size_t row_bytes, height, depth;
};

/// Each function returns 0, or an error's number.
class Driver {
  template <class... Parameters>
  class Function {
   public:
    Function(void* library, const char* name)
        : address_(reinterpret_cast<int (*)(Parameters...)>(dlsym_function()(library, name))) {}
    int operator()(Parameters... arguments) const {
      return address_ ? address_(arguments...) : missing;
    }

   private:
    int (*address_)(Parameters...);
  };
  using Size = std::size_t;
  using Stream = CUstream_st*;
  using Flags = unsigned long long;
  static constexpr int missing = -1;

  explicit Driver(void* library) : from_(library) {}
  void* from_;

 public:
  /// Null if the program has not loaded it, and so has no GPU memory. It is never started here.
  static const Driver* loaded() {
    static std::atomic<const Driver*> found{nullptr};
    if (!found) {
      if (void* library = loaded_library("libcuda.so.1")) found = new Driver(library);
    }
    return found;
  }

  std::string failure(const char* doing, int status) const {
    const char* words = nullptr;
    if (status == missing) return "the NVIDIA driver is too old: it must support CUDA 12";
    error_string(status, &words);
    return std::string("CUDA failed while ") + doing + ": " + (words ? words : "an unknown error");
  }

  /// -1 for host memory.
  int device_of(const void* address) const {
    constexpr int memory_type = 2, ordinal = 9;
    const auto pointer = reinterpret_cast<DevicePointer>(address);
    int memory = 0, device = 0;
    if (pointer_attribute(&memory, memory_type, pointer) != 0 || memory == Copy::in_host) return -1;
    pointer_attribute(&device, ordinal, pointer);
    return device;
  }

  // clang-format off
  Function<int, const char**> error_string{from_, "cuGetErrorString"};
  Function<void*, int, DevicePointer> pointer_attribute{from_, "cuPointerGetAttribute"};
  Function<std::uint8_t*, int> device_uuid{from_, "cuDeviceGetUuid_v2"};
  Function<int*> current_device{from_, "cuCtxGetDevice"};
  Function<Handle*, int> primary_context{from_, "cuDevicePrimaryCtxRetain"};
  Function<Handle> push_context{from_, "cuCtxPushCurrent_v2"};
  Function<Handle*> pop_context{from_, "cuCtxPopCurrent_v2"};

  Function<Stream*, unsigned> create_stream{from_, "cuStreamCreate"};
  Function<Stream> destroy_stream{from_, "cuStreamDestroy_v2"};
  Function<Stream> await_stream{from_, "cuStreamSynchronize"};
  Function<Stream, unsigned long long*> stream_id{from_, "cuStreamGetId"};
  Function<Stream, int*> is_capturing{from_, "cuStreamIsCapturing"};
  Function<int*> exchange_capture_mode{from_, "cuThreadExchangeStreamCaptureMode"};
  Function<Stream, void (*)(Stream, int, void*), void*, unsigned> add_callback{from_, "cuStreamAddCallback"};

  Function<Size*, const AllocationProperties*, int> granularity{from_, "cuMemGetAllocationGranularity"};
  Function<Allocation*, Size, const AllocationProperties*, Flags> allocate{from_, "cuMemCreate"};
  Function<Allocation> release{from_, "cuMemRelease"};
  Function<int*, Allocation, int, Flags> export_allocation{from_, "cuMemExportToShareableHandle"};
  Function<Allocation*, std::intptr_t, int> import_allocation{from_, "cuMemImportFromShareableHandle"};
  Function<DevicePointer*, Size, Size, DevicePointer, Flags> reserve{from_, "cuMemAddressReserve"};
  Function<DevicePointer, Size> unreserve{from_, "cuMemAddressFree"};
  Function<DevicePointer, Size, Size, Allocation, Flags> map{from_, "cuMemMap"};
  Function<DevicePointer, Size> unmap{from_, "cuMemUnmap"};
  Function<DevicePointer, Size, const Access*, Size> set_access{from_, "cuMemSetAccess"};

  Function<DevicePointer, DevicePointer, Size, Stream> copy{from_, "cuMemcpyDtoDAsync_v2"};
  Function<void*, DevicePointer, Size, Stream> copy_to_host{from_, "cuMemcpyDtoHAsync_v2"};
  Function<const Copy*, Stream> copy_3d{from_, "cuMemcpy3DAsync_v2"};
  Function<Handle*, const char*, void*, void*, unsigned, void*, void*, unsigned> load_library{from_, "cuLibraryLoadData"};
  Function<Handle*, Handle, const char*> find_kernel{from_, "cuLibraryGetKernel"};
  Function<Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Stream, void**, void**> launch{from_, "cuLaunchKernel"};

  Function<ArrayDescription*, Handle> describe_array{from_, "cuArray3DGetDescriptor_v2"};
  Function<Handle*, Handle, unsigned> mip_level{from_, "cuMipmappedArrayGetLevel"};
  Function<ResourceDescription*, unsigned long long> describe_resource{from_, "cuTexObjectGetResourceDesc"};
  Function<TextureDescription*, unsigned long long> describe_texture{from_, "cuTexObjectGetTextureDesc"};
  // clang-format on
};

/// While it lives, this thread's calls go to that device: to the thread's own context if that is
/// there, else to the primary one.
class OnDevice {
 public:
  OnDevice(const Driver& cuda, int device) : cuda_(cuda) {
    int current = -1;
    Handle context = nullptr;
    pushed_ = (cuda.current_device(&current) != 0 || current != device) &&
              cuda.primary_context(&context, device) == 0 && cuda.push_context(context) == 0;
  }
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice() {
    Handle context = nullptr;
    if (pushed_) cuda_.pop_context(&context);
  }

 private:
  const Driver& cuda_;
  bool pushed_;
};

/// An allocation that processes can share, and its address in this one.
class Mapping {
 public:
  /// Takes over `allocation`.
  Mapping(const Driver& cuda, int device, Allocation allocation, std::size_t bytes)
      : cuda_(cuda), device_(device), allocation_(allocation), bytes_(bytes) {
    Access access;
    access.device = device;
    status_ = cuda.reserve(&address_, bytes, 0, 0, 0);
    if (status_ == 0) status_ = cuda.map(address_, bytes, 0, allocation, 0);
    mapped_ = status_ == 0;
    if (status_ == 0) status_ = cuda.set_access(address_, bytes, &access, 1);
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() {
    const OnDevice here(cuda_, device_);
    if (mapped_) cuda_.unmap(address_, bytes_);
    if (address_) cuda_.unreserve(address_, bytes_);
    cuda_.release(allocation_);
  }

  /// 0 if it may be used.
  int status() const { return status_; }
  DevicePointer address() const { return address_; }
  Allocation allocation() const { return allocation_; }
  std::size_t bytes() const { return bytes_; }

 private:
  const Driver& cuda_;
  int device_;
  Allocation allocation_;
  std::size_t bytes_;
  DevicePointer address_ = 0;
  int status_;
  bool mapped_;
};

}  // namespace texelscope::link::detail
