// A plan's kernels, loaded, with their arguments laid out.
#pragma once

#include "engine/compiler/backend.h"
#include "engine/cuda/device.h"
#include "engine/cuda/emit.h"
#include "engine/cuda/module.h"
#include "engine/cuda/textures.h"

namespace texelscope::cuda {

/// A stream of its own, and the events that time work on it.
class TimedStream {
 public:
  TimedStream();
  cudaStream_t get() const { return stream_.get(); }
  void start() const;
  void launch(const void* function, dim3 grid, dim3 block, void** arguments) const;
  /// Waits for the work since start(), and returns its milliseconds.
  double finish() const;

 private:
  std::shared_ptr<std::remove_pointer_t<cudaStream_t>> stream_;
  std::array<std::shared_ptr<std::remove_pointer_t<cudaEvent_t>>, 2> events_;
};

struct LoadedKernel {
  KernelSource source;
  Module module;
};

class Executable final : public compiler::Executable {
 public:
  Executable(int ordinal, std::vector<LoadedKernel> kernels, const compiler::Plan& plan,
             std::span<const Tensor> buffers);
  double run(std::span<const compiler::Launch> launches, const std::stop_token& stop) override;

 private:
  struct Call {
    const void* function;
    dim3 grid;
    dim3 block;
    const Entry* entry;
    std::vector<std::uint64_t> arguments;
    std::vector<void*> addresses;  // of the arguments
  };

  int ordinal_;
  std::vector<LoadedKernel> kernels_;
  std::vector<std::vector<Call>> calls_;  // for each kernel
  std::vector<Textures> textures_;        // likewise
  std::vector<Tensor> partials_;
  TimedStream stream_;
};

}  // namespace texelscope::cuda
