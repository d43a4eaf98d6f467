// A plan run by the GPU's interpreter: slower than its compiled kernels, but ready at once.
#pragma once

#include <deque>

#include "engine/compiler/backend.h"
#include "engine/cuda/device.h"
#include "engine/cuda/steps.h"
#include "engine/cuda/textures.h"

namespace texelscope::cuda {

class Interpreter final : public compiler::Executable {
 public:
  /// `module` is `steps.interpreter`, compiled. The plan must outlive this.
  Interpreter(const DeviceInfo& device, PlanSteps steps, Module module, const compiler::Plan& plan);

  std::size_t scratch_bytes() const override { return scratch_bytes_; }
  void run(std::span<const compiler::Launch> launches, const compiler::Memory& memory,
           CUstream stream, const std::stop_token& stop) override;
  compiler::Compilation compilation() const override { return {.interpreted = true}; }

 private:
  /// Where a kernel's things go in the scratch memory. The first four are sent in one copy.
  struct Places {
    std::size_t steps, samples, totals, values, sent, registers;
    std::vector<std::size_t> partials;  // for each total, if a reduction has several parts
  };

  void run_kernel(const compiler::Launch& kernel, const compiler::Memory& memory, CUstream stream);

  int ordinal_;
  unsigned blocks_;
  const compiler::Plan& plan_;
  PlanSteps steps_;
  Module module_;
  CUfunction function_ = nullptr;
  std::vector<Places> places_;     // for each kernel
  std::deque<Textures> textures_;  // likewise
  std::size_t scratch_bytes_ = 0;
};

}  // namespace texelscope::cuda
