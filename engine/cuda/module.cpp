// Loading a cubin through the runtime's library interface.
#include "engine/cuda/module.h"

#include "engine/cuda/device.h"

namespace texelscope::cuda {

Module::Module(const std::string& cubin) {
  cudaLibrary_t library = nullptr;
  check(cudaLibraryLoadData(&library, cubin.data(), nullptr, nullptr, 0, nullptr, nullptr, 0),
        "loading a kernel");
  library_.reset(library, cudaLibraryUnload);
}

const void* Module::kernel(const std::string& name) const {
  cudaKernel_t kernel = nullptr;
  check(cudaLibraryGetKernel(&kernel, library_.get(), name.c_str()), "finding a kernel");
  cudaFuncAttributes attributes{};  // asking loads it now, and not during the first launch
  check(cudaFuncGetAttributes(&attributes, kernel), "loading a kernel");
  return kernel;
}

}  // namespace texelscope::cuda
