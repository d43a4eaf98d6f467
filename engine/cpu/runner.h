// Cuts a kernel into tiles and runs them on all cores.
#pragma once

#include <stop_token>

#include "engine/cpu/machine.h"

namespace texelscope::cpu {

class Runner {
 public:
  Runner(const compiler::Kernel& kernel, const compiler::Plan& plan,
         std::span<const Tensor> buffers);

  std::size_t frame_bytes() const { return tape_.frame_bytes; }
  /// `frames` has a row of at least frame_bytes() for each thread.
  void run(std::span<const graph::Scalar> host_values, const Tensor& frames,
           const std::stop_token& stop) const;

 private:
  void run_tile(Machine& machine, std::int64_t tile) const;
  void keep_totals(const Machine& machine, std::int64_t part, std::int64_t element,
                   int lanes) const;
  void combine_parts() const;

  const compiler::Kernel& kernel_;
  std::span<const Tensor> buffers_;
  Tape tape_;
  // Tiles depend on the sizes alone, so a sum has the same bits however many threads there are.
  std::int64_t tile_rows_ = 1;
  std::int64_t tile_columns_ = 1;
  std::int64_t tiles_down_ = 1;
  std::int64_t tiles_across_ = 1;
  std::int64_t parts_ = 1;        // tiles that reduce into each element
  std::vector<Tensor> partials_;  // for each result: [part][element]
};

}  // namespace texelscope::cpu
