// A plan run by the GPU's interpreter: slower than its compiled kernels, but ready at once.
#pragma once

#include "engine/cuda/executable.h"
#include "engine/cuda/steps.h"

namespace texelscope::cuda {

class Interpreter final : public compiler::Executable {
 public:
  /// `module` is `steps.interpreter`, compiled.
  Interpreter(const DeviceInfo& device, PlanSteps steps, Module module, const compiler::Plan& plan,
              std::span<const Tensor> buffers);
  double run(std::span<const compiler::Launch> launches, const std::stop_token& stop) override;
  bool interpreted() const override { return true; }

 private:
  struct Finish {
    int total;
    unsigned elements;
  };
  struct Call {
    kernels::Steps steps;
    dim3 block;
    std::vector<Finish> finishes;
    std::vector<std::uint64_t> host_values;
    std::uint64_t* device_values;
    Textures textures;
  };

  template <class T>
  T* allocate_array(std::size_t count);
  template <class T>
  const T* send(const std::vector<T>& items);

  int ordinal_;
  unsigned blocks_;
  Module module_;
  const void* function_;
  std::vector<Tensor> memory_;
  std::vector<Call> calls_;  // for each kernel
  TimedStream stream_;
};

}  // namespace texelscope::cuda
