// A CUDA program that shows every kind of GPU memory. Byte i of each array's source is i * 7 % 61,
// except in "frames", whose element i in frame n is n + i % 1000.
#include <cuda.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <texelscope/show.h>

#include <cstdio>

namespace detail = texelscope::link::detail;

// The header's own declarations of the driver's structures, against the real ones.
#define SAME_PLACE(Ours, ours, Theirs, theirs)            \
  static_assert(sizeof(detail::Ours) == sizeof(Theirs) && \
                offsetof(detail::Ours, ours) == offsetof(Theirs, theirs))
SAME_PLACE(AllocationProperties, device, CUmemAllocationProp, location.id);
SAME_PLACE(Access, read_and_write, CUmemAccessDesc, flags);
SAME_PLACE(ArrayDescription, flags, CUDA_ARRAY3D_DESCRIPTOR, Flags);
SAME_PLACE(ResourceDescription, pitch, CUDA_RESOURCE_DESC, res.pitch2D.pitchInBytes);
SAME_PLACE(ResourceDescription, width, CUDA_RESOURCE_DESC, res.linear.sizeInBytes);
SAME_PLACE(TextureDescription, border, CUDA_TEXTURE_DESC, borderColor);
SAME_PLACE(Copy, to.pitch, CUDA_MEMCPY3D, dstPitch);
SAME_PLACE(Copy, from.array, CUDA_MEMCPY3D, srcArray);

namespace {

#define MUST(call) must(call, #call)
void must(bool done, const char* what) {
  if (done) return;
  std::fprintf(stderr, "failed: %s: %s\n", what, cudaGetErrorString(cudaGetLastError()));
  std::exit(1);
}
void must(cudaError_t status, const char* what) { must(status == cudaSuccess, what); }

__global__ void fill_pattern(unsigned char* bytes) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  bytes[i] = i * 7 % 61;
}

__global__ void fill_frame(float* values, int frame) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] = static_cast<float>(frame + i % 1000);
}

template <class T>
cudaArray_t filled(cudaArray_t array, const void* source, cudaExtent extent) {
  cudaMemcpy3DParms copy{};
  copy.extent = {extent.width, std::max<size_t>(extent.height, 1),
                 std::max<size_t>(extent.depth, 1)};
  copy.srcPtr = {const_cast<void*>(source), extent.width * sizeof(T), extent.width,
                 copy.extent.height};
  copy.dstArray = array;
  copy.kind = cudaMemcpyDeviceToDevice;
  MUST(cudaMemcpy3D(&copy));
  MUST(cudaDeviceSynchronize());
  return array;
}

template <class T>
cudaResourceDesc in_array(const void* source, cudaExtent extent, unsigned flags = 0) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
  cudaResourceDesc resource{cudaResourceTypeArray};
  MUST(cudaMalloc3DArray(&resource.res.array.array, &format, extent, flags));
  filled<T>(resource.res.array.array, source, extent);
  return resource;
}

cudaTextureObject_t texture(const cudaResourceDesc& resource, cudaTextureDesc sampler = {}) {
  cudaTextureObject_t made = 0;
  MUST(cudaCreateTextureObject(&made, &resource, &sampler, nullptr));
  return made;
}

void show_textures(unsigned char* source, cudaStream_t stream) {
  using texelscope::show;
  MUST(show("array", in_array<float2>(source, {7, 5, 0}).res.array.array, stream));
  MUST(show("volume", texture(in_array<short>(source, {7, 5, 3})), stream));
  MUST(show("bytes", texture(in_array<unsigned char>(source, {7, 5, 0}))));
  MUST(show("line", texture(in_array<float>(source, {9, 0, 0}))));
  MUST(show("layers", texture(in_array<int>(source, {7, 5, 2}, cudaArrayLayered))));

  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {source, cudaCreateChannelDesc<uint2>(), 11 * sizeof(uint2)};
  MUST(show("linear", texture(resource)));
  resource = {cudaResourceTypePitch2D};
  resource.res.pitch2D = {source, cudaCreateChannelDesc<float>(), 7, 5, 512};
  MUST(show("pitch2d", texture(resource)));

  resource = {cudaResourceTypeMipmappedArray};
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  MUST(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, {8, 4, 0}, 2));
  cudaArray_t top = nullptr;
  MUST(cudaGetMipmappedArrayLevel(&top, resource.res.mipmap.mipmap, 0));
  filled<float>(top, source, {8, 4, 0});
  MUST(show("mipmapped", texture(resource)));

  cudaTextureDesc sampler{{cudaAddressModeMirror, cudaAddressModeBorder},
                          cudaFilterModeLinear,
                          cudaReadModeNormalizedFloat};
  sampler.normalizedCoords = 1;
  MUST(show("albedo", texture(in_array<uchar4>(source, {24, 16, 0}), sampler), stream));
}

void show_memory(unsigned char* source, cudaStream_t stream) {
  using texelscope::show;
  MUST(show("pitched", reinterpret_cast<float4*>(source), {5, 7}, 512, stream));
  MUST(show("odd", reinterpret_cast<uchar3*>(source + 1), {5, 7}, 23, stream));
  MUST(show("half", reinterpret_cast<__half2*>(source), {5, 7}));
  MUST(show("bfloat16", reinterpret_cast<__nv_bfloat16*>(source), {5, 7}, 18));
  double* managed = nullptr;
  MUST(cudaMallocManaged(&managed, 256));
  fill_pattern<<<1, 256, 0, stream>>>(reinterpret_cast<unsigned char*>(managed));
  MUST(show("managed", managed, {4, 8}, 0, stream));
  int* pinned = nullptr;
  MUST(cudaMallocHost(&pinned, 24));
  MUST(cudaMemcpy(pinned, source, 24, cudaMemcpyDeviceToHost));
  MUST(show("pinned", pinned, 6));
}

}  // namespace

int main(int count, char** /*arguments*/) {
  cudaStream_t stream = nullptr;
  unsigned char* source = nullptr;
  float* frame = nullptr;
  MUST(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  MUST(cudaMalloc(&source, 1 << 16));
  MUST(cudaMalloc(&frame, 1024 * 1024 * sizeof(float4)));
  fill_pattern<<<256, 256>>>(source);
  MUST(cudaDeviceSynchronize());
  // Nothing waits for the GPU here, and each frame is overwritten straight after it is shown.
  for (int n = 1; n <= 3000; ++n) {
    fill_frame<<<16384, 256, 0, stream>>>(frame, n);
    MUST(texelscope::show("frames", reinterpret_cast<float4*>(frame), {1024, 1024}, 0, stream));
  }
  fill_frame<<<16384, 256, 0, stream>>>(frame, -1);
  show_memory(source, stream);
  show_textures(source, stream);
  if (count > 1) MUST(cudaDeviceReset());
}
