// Choosing among the NVRTCs that a machine may have.
#include "engine/cuda/nvrtc_library.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <optional>
#include <vector>

#include "engine/cuda/driver.h"
#include "engine/cuda/nvrtc.h"

namespace texelscope::cuda {
namespace {

constexpr int newest_nvrtc = 13;
constexpr int oldest_nvrtc = 12;

struct NvrtcFolders {
  std::mutex mutex;
  std::vector<std::filesystem::path> paths;
};

NvrtcFolders& nvrtc_folders() {
  static NvrtcFolders folders;
  return folders;
}

// A driver loads the code of any NVRTC up to its own major version.
int newest_loadable() {
  // Only asking its version leaves the driver unstarted, which `emit` has no need of.
  void* library = dlopen("libcuda.so.1", RTLD_NOW);
  const auto ask = reinterpret_cast<decltype(&cuDriverGetVersion)>(
      library ? dlsym(library, "cuDriverGetVersion") : nullptr);
  int version = 0;
  if (!ask || ask(&version) != CUDA_SUCCESS || version / 1000 < oldest_nvrtc) return newest_nvrtc;
  return std::min(version / 1000, newest_nvrtc);
}

// Versions before 12.8 lack nvrtcSetFlowCallback, and so fail here.
std::optional<Nvrtc> try_nvrtc(const std::string& name, int newest, int flags = 0) {
  void* library = dlopen(name.c_str(), RTLD_NOW | flags);
  if (!library) return std::nullopt;
  Nvrtc functions{};
  bool whole = true;
#define TEXELSCOPE_LOOK_UP(name)                                                      \
  functions.name = reinterpret_cast<decltype(functions.name)>(dlsym(library, #name)); \
  whole = whole && functions.name;
  TEXELSCOPE_NVRTC_FUNCTIONS(TEXELSCOPE_LOOK_UP)
#undef TEXELSCOPE_LOOK_UP
  if (whole) functions.nvrtcVersion(&functions.major, &functions.minor);
  if (!whole || functions.major > newest) {
    dlclose(library);
    return std::nullopt;
  }
  // NVRTC opens its builtins by name, and does not look beside itself. It does find a library that
  // is already loaded.
  Dl_info place{};
  dladdr(reinterpret_cast<void*>(functions.nvrtcVersion), &place);
  const auto builtins = fmt::format("libnvrtc-builtins.so.{}.{}", functions.major, functions.minor);
  dlopen(std::filesystem::path(place.dli_fname).replace_filename(builtins).c_str(), RTLD_NOW);
  return functions;
}

Nvrtc open_nvrtc() {
  const int newest = newest_loadable();
  const auto wanted = newest == oldest_nvrtc ? "NVRTC 12.8 or a later 12" : "NVRTC 12.8 to 13";
  if (const char* chosen = std::getenv("TEXELSCOPE_NVRTC"); chosen && *chosen) {
    if (const auto found = try_nvrtc(chosen, newest)) return *found;
    throw DeviceError(fmt::format("TEXELSCOPE_NVRTC names {}, which is not {}", chosen, wanted));
  }
  const std::scoped_lock lock(nvrtc_folders().mutex);
  std::vector<std::pair<std::filesystem::path, int>> places = {{"", RTLD_NOLOAD}};
  for (const auto& folder : nvrtc_folders().paths) places.emplace_back(folder, 0);
  places.emplace_back("", 0);
  for (const auto& [folder, flags] : places) {
    for (int major = newest; major >= oldest_nvrtc; --major) {
      const auto name = folder / fmt::format("libnvrtc.so.{}", major);
      if (const auto found = try_nvrtc(name, newest, flags)) return *found;
    }
  }
  throw DeviceError(fmt::format("compiling for the GPU needs {}, and none was found", wanted),
                    "install it, or set TEXELSCOPE_NVRTC to the path of its libnvrtc.so");
}

}  // namespace

void look_for_nvrtc_in(const std::string& folder) {
  const std::scoped_lock lock(nvrtc_folders().mutex);
  nvrtc_folders().paths.emplace_back(folder);
}

const Nvrtc& nvrtc() {
  static const Nvrtc functions = open_nvrtc();
  return functions;
}

}  // namespace texelscope::cuda
