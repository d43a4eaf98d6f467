// Runs a tape's steps on one thread's frame.
#pragma once

#include "engine/cpu/tape.h"

namespace texelscope::cpu {

struct Machine {
  const compiler::Kernel& kernel;
  std::span<const Tensor> buffers;
  std::span<const graph::Scalar> host_values;
  std::byte* frame;
  std::array<std::int64_t, 3> at = {};  // by Loop; the column is a block's first

  void run(const std::vector<Step>& steps, int lanes) const;

 private:
  std::int64_t index_in(Register held) const;
  void sample(const Step& step, int lanes) const;
};

}  // namespace texelscope::cpu
