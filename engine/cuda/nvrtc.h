// CUDA C++ to machine code, through NVRTC. It needs no GPU.
#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "engine/core/diagnostic.h"
#include "engine/core/embedded.h"

namespace texelscope {
/// The files of kernels/.
std::span<const EmbeddedFile> kernel_headers();
}  // namespace texelscope

namespace texelscope::cuda {

inline constexpr const char* compile_flags[] = {
    "--std=c++20", "--fmad=false", "--device-as-default-execution-space", "--no-cache"};
/// What line information calls the source.
inline constexpr const char* source_name = "kernel.cu";

/// "sm_75", "sm_80"...
std::vector<std::string> architectures();
/// Everything besides the source and the architecture that a compiled kernel depends on.
std::string compiler_identity();

/// Its message leaves out the compiler's output, which would mean nothing to a user.
class CompileError : public DeviceError {
 public:
  CompileError(std::string_view status, std::string compiler_log);
  std::string log;
};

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
