// Loading compiled code.
#include "engine/cuda/module.h"

namespace texelscope::cuda {

Module::Module(const std::string& code) {
  CUmodule module = nullptr;
  check(driver().cuModuleLoadData(&module, code.c_str()), "loading a kernel");
  module_ = {module, driver().cuModuleUnload};
}

CUfunction Module::kernel(const std::string& name) const {
  CUfunction kernel = nullptr;
  check(driver().cuModuleGetFunction(&kernel, module_.get(), name.c_str()), "finding a kernel");
  return kernel;
}

}  // namespace texelscope::cuda
