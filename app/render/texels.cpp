#include "app/render/texels.h"

#include <tbb/parallel_for.h>
#include <unistd.h>

#include <cstring>

#include "engine/core/dtype.h"
#include "engine/cuda/device.h"
#include "engine/cuda/kernel_cache.h"

namespace texelscope::rendering {
namespace {

using cuda::check;
static_assert(display::float32_type == static_cast<int>(DType::float32));

void write_row(const display::Plane plane, const Format format, int y, float* texel, char* value) {
  const bool plain = plane.type == display::float32_type && format.step == 1;
  for (int x = 0; x < format.width; ++x, texel += 4) {
    for (int c = 0; c < 4; ++c) {
      texel[c] = c >= plane.channels ? 0
                 : plain             ? display::stored<float>(plane.address(x, y, c))
                                     : display::block_mean(plane, x, y, c, format.step);
    }
  }
  if (!value) return;
  const long long pixel_bytes = plane.channels * plane.element_size;
  if (plane.x_stride == pixel_bytes && plane.channel_stride <= plane.element_size) {
    std::memcpy(value, plane.address(0, y, 0), pixel_bytes * format.width);
    return;
  }
  for (int x = 0; x < format.width; ++x) {
    for (int c = 0; c < plane.channels; ++c, value += plane.element_size) {
      std::memcpy(value, plane.address(x, y, c), plane.element_size);
    }
  }
}

/// CUDA owns a descriptor once it has imported it.
void check_import(cudaError_t status, int descriptor) {
  if (status != cudaSuccess) close(descriptor);
  check(status, "importing from Vulkan");
}

std::shared_ptr<CUexternalMemory_st> import_memory(const Export& from) {
  cudaExternalMemoryHandleDesc handle{.type = cudaExternalMemoryHandleTypeOpaqueFd};
  handle.handle.fd = from.open();
  handle.size = from.bytes;
  handle.flags = cudaExternalMemoryDedicated;
  cudaExternalMemory_t memory = nullptr;
  check_import(cudaImportExternalMemory(&memory, &handle), handle.handle.fd);
  return {memory, cudaDestroyExternalMemory};
}

}  // namespace

void write_texels(const display::Plane& plane, const Format& format, float* texels, char* values) {
  tbb::parallel_for(0, format.height, [&](int y) {
    write_row(plane, format, y, texels + std::size_t{4} * format.width * y,
              values ? values + format.value_bytes / format.height * y : nullptr);
  });
}

Import::Import(const Format& format, const Export& image, const Export& values,
               const Export& timeline) {
  cudaExternalSemaphoreHandleDesc handle{.type =
                                             cudaExternalSemaphoreHandleTypeTimelineSemaphoreFd};
  handle.handle.fd = timeline.open();
  cudaExternalSemaphore_t semaphore = nullptr;
  check_import(cudaImportExternalSemaphore(&semaphore, &handle), handle.handle.fd);
  timeline_ = {semaphore, cudaDestroyExternalSemaphore};

  image_memory_ = import_memory(image);
  cudaExternalMemoryMipmappedArrayDesc layout{};
  layout.formatDesc = {32, 32, 32, 32, cudaChannelFormatKindFloat};
  layout.extent = {static_cast<std::size_t>(format.width), static_cast<std::size_t>(format.height),
                   0};
  layout.flags = cudaArraySurfaceLoadStore;
  layout.numLevels = 1;
  cudaMipmappedArray_t levels = nullptr;
  check(cudaExternalMemoryGetMappedMipmappedArray(&levels, image_memory_.get(), &layout),
        "mapping a Vulkan image");
  levels_ = {levels, cudaFreeMipmappedArray};
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  check(cudaGetMipmappedArrayLevel(&resource.res.array.array, levels, 0), "mapping a Vulkan image");
  auto surface = std::make_shared<cudaSurfaceObject_t>();
  check(cudaCreateSurfaceObject(surface.get(), &resource), "making a surface");
  surface_ = {surface.get(), [surface](auto*) { cudaDestroySurfaceObject(*surface); }};

  if (values.bytes == 0) return;
  values_memory_ = import_memory(values);
  cudaExternalMemoryBufferDesc range{};
  range.size = format.value_bytes;
  void* address = nullptr;
  check(cudaExternalMemoryGetMappedBuffer(&address, values_memory_.get(), &range),
        "mapping a Vulkan buffer");
  values_ = {address, cudaFree};
}

CudaWriter::CudaWriter(const std::string& architecture)
    : module_(cuda::KernelCache().get("#include \"kernels/publish.h\"\n", architecture).cubin),
      kernel_(module_.kernel("publish")) {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
  stream_ = {stream, cudaStreamDestroy};
}

void CudaWriter::launch(display::Plane plane, Format format, cudaSurfaceObject_t surface,
                        void* texels, void* values) {
  void* arguments[] = {&plane,
                       &format.width,
                       &format.height,
                       &format.step,
                       &surface,
                       static_cast<void*>(&texels),
                       static_cast<void*>(&values)};
  check(cudaLaunchKernel(kernel_, dim3((format.width + 31) / 32, (format.height + 7) / 8),
                         dim3(32, 8), arguments, 0, stream_.get()),
        "writing the picture");
}

void CudaWriter::write_shared(const display::Plane& plane, const Format& format, const Import& to,
                              std::uint64_t value) {
  cudaExternalSemaphore_t timeline = to.timeline_.get();
  cudaExternalSemaphoreWaitParams wait{};
  wait.params.fence.value = value;
  check(cudaWaitExternalSemaphoresAsync(&timeline, &wait, 1, stream_.get()), "waiting for Vulkan");
  launch(plane, format, *to.surface_, nullptr, to.values_.get());
  cudaExternalSemaphoreSignalParams signal{};
  signal.params.fence.value = value + 1;
  check(cudaSignalExternalSemaphoresAsync(&timeline, &signal, 1, stream_.get()),
        "signalling Vulkan");
  check(cudaStreamSynchronize(stream_.get()), "writing the picture");
}

void CudaWriter::write_to_host(const display::Plane& plane, const Format& format, float* texels,
                               char* values) {
  const std::size_t bytes = format.texel_bytes() + format.value_bytes;
  if (bytes > scratch_bytes_) {
    void* address = nullptr;
    check(cudaMalloc(&address, bytes), "allocating the picture");
    scratch_ = {address, cudaFree};
    scratch_bytes_ = bytes;
  }
  char* device_values = static_cast<char*>(scratch_.get()) + format.texel_bytes();
  launch(plane, format, 0, scratch_.get(), values ? device_values : nullptr);
  const auto fetch = [&](void* to, const void* from, std::size_t count) {
    check(cudaMemcpyAsync(to, from, count, cudaMemcpyDeviceToHost, stream_.get()),
          "copying the picture");
  };
  fetch(texels, scratch_.get(), format.texel_bytes());
  if (values) fetch(values, device_values, format.value_bytes);
  check(cudaStreamSynchronize(stream_.get()), "copying the picture");
}

}  // namespace texelscope::rendering
