#define TEXELSCOPE_TRY(call) \
  if (const cudaError_t status_ = (call); status_ != cudaSuccess) return status_

/// Device memory that is freed, in stream order, when `launch` returns.
class Memory {
 public:
  explicit Memory(cudaStream_t stream) : stream_(stream) {}
  Memory(const Memory&) = delete;
  ~Memory() {
    for (void* block : blocks_) cudaFreeAsync(block, stream_);
  }

  template <class T>
  cudaError_t allocate(T** address, size_t count, const T* initial = nullptr) {
    TEXELSCOPE_TRY(cudaMallocAsync(address, count * sizeof(T), stream_));
    blocks_.push_back(*address);
    if (!initial) return cudaSuccess;
    return cudaMemcpyAsync(*address, initial, count * sizeof(T), cudaMemcpyHostToDevice, stream_);
  }

 private:
  cudaStream_t stream_;
  std::vector<void*> blocks_;
};
