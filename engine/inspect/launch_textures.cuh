/// CUDA arrays and texture objects. They cannot be freed in stream order, so `launch` waits for the
/// stream as it returns. To launch many times, keep them between calls.
class Textures {
 public:
  explicit Textures(cudaStream_t stream) : stream_(stream) {}
  Textures(const Textures&) = delete;
  ~Textures() {
    cudaStreamSynchronize(stream_);
    for (const auto object : objects_) cudaDestroyTextureObject(object);
    for (const auto surface : surfaces_) cudaDestroySurfaceObject(surface);
    for (const auto array : arrays_) cudaFreeArray(array);
  }

  /// The kernel `fill` copies `from` into it, padding three channels to four.
  template <class T>
  cudaError_t make_array(cudaArray_t* array, void (*fill)(cudaSurfaceObject_t, Texture<T>),
                         int dimensions, int channels, cudaChannelFormatKind kind,
                         Texture<T> from) {
    const int bits = 8 * sizeof(T);
    const int upper = channels > 2 ? bits : 0;
    const auto format = cudaCreateChannelDesc(bits, channels > 1 ? bits : 0, upper, upper, kind);
    const auto [width, height, depth] = from.size;
    const auto extent = make_cudaExtent(width, height, dimensions == 3 ? depth : 0);
    TEXELSCOPE_TRY(cudaMalloc3DArray(array, &format, extent, cudaArraySurfaceLoadStore));
    arrays_.push_back(*array);
    const auto resource = resource_of(*array);
    TEXELSCOPE_TRY(cudaCreateSurfaceObject(&surfaces_.emplace_back(), &resource));
    const dim3 grid((width + 31) / 32, (height + 7) / 8, depth);
    fill<<<grid, dim3(32, 8), 0, stream_>>>(surfaces_.back(), from);
    return cudaGetLastError();
  }

  cudaError_t make_object(cudaTextureObject_t* object, cudaArray_t array,
                          const cudaTextureDesc& description) {
    const auto resource = resource_of(array);
    TEXELSCOPE_TRY(cudaCreateTextureObject(object, &resource, &description, nullptr));
    objects_.push_back(*object);
    return cudaSuccess;
  }

 private:
  static cudaResourceDesc resource_of(cudaArray_t array) {
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array;
    return resource;
  }

  cudaStream_t stream_;
  std::vector<cudaArray_t> arrays_;
  std::vector<cudaSurfaceObject_t> surfaces_;
  std::vector<cudaTextureObject_t> objects_;
};
