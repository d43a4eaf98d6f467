// CUDA C++ to machine code, through NVRTC. It needs no GPU.
#pragma once

#include <stop_token>
#include <string>

namespace texelscope::cuda {

struct CompileOptions {
  std::string architecture = "sm_90";
  bool listing = false;  // also keep PTX, line information and the assembler's report
};

struct Compiled {
  std::string cubin;
  std::string ptx;  // with `listing`
  std::string log;  // with `listing`: registers, spills and shared memory
};

/// `source` may include "kernels/NAME.h". Throws Error or Cancelled.
Compiled compile(const std::string& source, const CompileOptions& options,
                 const std::stop_token& stop = {});

}  // namespace texelscope::cuda
