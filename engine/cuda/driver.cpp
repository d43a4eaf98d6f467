// Finding the driver's functions and contexts, and turning its errors into sentences.
#include "engine/cuda/driver.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <map>
#include <mutex>

#include "engine/core/diagnostic.h"

namespace texelscope::cuda {
namespace {

// Asking for each function as of one version gives the same interface under every later driver.
constexpr int oldest_driver = 12000;

const char* words_for(const Driver& functions, CUresult status) {
  const char* words = nullptr;
  functions.cuGetErrorString(status, &words);
  return words ? words : "an unknown error";
}

Driver open_driver() {
  void* library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library) throw DeviceError("no NVIDIA driver is installed");
  const auto find =
      reinterpret_cast<decltype(&cuGetProcAddress)>(dlsym(library, "cuGetProcAddress_v2"));
  if (!find) throw DeviceError("the NVIDIA driver is too old: it must support CUDA 12");
  Driver functions{};
  const auto look_up = [&]<class Function>(const char* name, Function& function) {
    void* address = nullptr;
    find(name, &address, oldest_driver, CU_GET_PROC_ADDRESS_LEGACY_STREAM, nullptr);
    if (!address) throw DeviceError(fmt::format("the NVIDIA driver lacks {}", name));
    function = reinterpret_cast<Function>(address);
  };
#define TEXELSCOPE_LOOK_UP(name) look_up(#name, functions.name);
  TEXELSCOPE_DRIVER_FUNCTIONS(TEXELSCOPE_LOOK_UP)
#undef TEXELSCOPE_LOOK_UP
  if (const auto status = functions.cuInit(0); status != CUDA_SUCCESS)
    throw DeviceError(words_for(functions, status));
  functions.cuDriverGetVersion(&functions.version);
  return functions;
}

// It is kept for good, as the CUDA runtime keeps it: starting one takes hundreds of milliseconds.
CUcontext primary_context(int ordinal) {
  static std::mutex mutex;
  static auto& contexts = *std::make_unique<std::map<int, CUcontext>>().release();  // used at exit
  const std::scoped_lock lock(mutex);
  CUcontext& context = contexts[ordinal];
  if (!context) {
    CUdevice device = 0;
    check(driver().cuDeviceGet(&device, ordinal), "choosing the device");
    check(driver().cuDevicePrimaryCtxRetain(&context, device), "starting the device");
  }
  return context;
}

}  // namespace

const Driver& driver() {
  static const Driver functions = open_driver();
  return functions;
}

void check(CUresult status, std::string_view doing) {
  if (status == CUDA_SUCCESS) return;
  throw DeviceError(fmt::format("CUDA failed while {}: {}", doing, words_for(driver(), status)),
                    status == CUDA_ERROR_OUT_OF_MEMORY
                        ? "use a smaller size, or the CPU back end"
                        : "the CPU back end can run the same script");
}

UsingDevice::UsingDevice(int ordinal) {
  check(driver().cuCtxPushCurrent(primary_context(ordinal)), "choosing the device");
}

UsingDevice::~UsingDevice() {
  CUcontext ours = nullptr;
  driver().cuCtxPopCurrent(&ours);
}

}  // namespace texelscope::cuda
