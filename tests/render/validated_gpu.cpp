#include "tests/render/validated_gpu.h"

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <optional>

#include "tests/support/gpu.h"

#ifdef __SANITIZE_ADDRESS__
// Lavapipe has LLVM make one of these for each shader that it compiles, and never frees it.
extern "C" const char* __lsan_default_suppressions() {
  return "leak:llvm::JITEventListener::createIntelJITEventListener";
}
#endif

namespace texelscope::test {
namespace {

/// Closes the device while failures still count, so that a leaked object is one.
class Holder : public testing::Environment {
 public:
  std::optional<rendering::Gpu> gpu;

 private:
  void SetUp() override {
    rendering::add_environment_drivers();
    // The layer cannot see CUDA's half of a shared semaphore.
    if (!why_no_gpu().empty()) setenv("VK_KHRONOS_VALIDATION_VALIDATE_SYNC", "true", 0);
  }
  void TearDown() override {
    // What lavapipe's globals point to would look leaked if it were unloaded.
    dlopen("libvulkan_lvp.so", RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE);
    gpu.reset();
  }
};

// GoogleTest owns it.
Holder* const holder = static_cast<Holder*>(testing::AddGlobalTestEnvironment(new Holder));

}  // namespace

const rendering::Gpu& validated_gpu() {
  if (!holder->gpu) {
    holder->gpu.emplace(rendering::GpuOptions{
        .on_validation = [](const std::string& message) { ADD_FAILURE() << message; }});
  }
  return *holder->gpu;
}

}  // namespace texelscope::test
