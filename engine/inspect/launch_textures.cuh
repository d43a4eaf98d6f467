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

  /// An array, and a surface through which a kernel can fill it.
  cudaError_t make_array(cudaArray_t* array, cudaSurfaceObject_t* surface,
                         const cudaChannelFormatDesc& format, cudaExtent extent, unsigned flags) {
    TEXELSCOPE_TRY(cudaMalloc3DArray(array, &format, extent, flags));
    arrays_.push_back(*array);
    const auto resource = resource_of(*array);
    TEXELSCOPE_TRY(cudaCreateSurfaceObject(surface, &resource));
    surfaces_.push_back(*surface);
    return cudaSuccess;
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
