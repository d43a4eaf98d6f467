// NVRTC itself, opened at run time: any from 12.8 on whose code the driver can load.
#pragma once

#include <nvrtc.h>

// clang-format off
#define TEXELSCOPE_NVRTC_FUNCTIONS(F) \
  F(nvrtcVersion) F(nvrtcGetErrorString) F(nvrtcGetNumSupportedArchs) F(nvrtcGetSupportedArchs) \
  F(nvrtcCreateProgram) F(nvrtcDestroyProgram) F(nvrtcSetFlowCallback) F(nvrtcCompileProgram) \
  F(nvrtcGetProgramLogSize) F(nvrtcGetProgramLog) F(nvrtcGetCUBINSize) F(nvrtcGetCUBIN) \
  F(nvrtcGetPTXSize) F(nvrtcGetPTX)
// clang-format on

namespace texelscope::cuda {

struct Nvrtc {
#define TEXELSCOPE_POINTER(name) decltype(&::name) name;  // NOLINT(bugprone-macro-parentheses)
  TEXELSCOPE_NVRTC_FUNCTIONS(TEXELSCOPE_POINTER)
#undef TEXELSCOPE_POINTER
  int major;
  int minor;
};

/// The first that suits, of: $TEXELSCOPE_NVRTC alone, if it is set; one that the process has loaded
/// already; one in a folder given to look_for_nvrtc_in; one on the loader's path.
/// Throws DeviceError if there is none.
const Nvrtc& nvrtc();

}  // namespace texelscope::cuda
