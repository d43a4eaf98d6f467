// Runs a tape's steps on one thread's frame.
#pragma once

#include "engine/cpu/tape.h"

namespace texelscope::cpu {

struct Machine {
  const compiler::Kernel& kernel;
  std::span<const compiler::Buffer> buffers;
  std::span<std::byte* const> addresses;  // of the buffers
  std::span<const graph::Scalar> host_values;
  std::byte* frame;
  std::array<std::int64_t, 3> at = {};  // by Loop; the column is a block's first

  /// What the next block will probably read and write. Arithmetic asks for a little at each step,
  /// so that memory is busy while it computes.
  std::array<std::span<const std::byte>, 4> ahead = {};
  std::size_t next_ahead = 0;

  void run(const std::vector<Step>& steps, int lanes);

 private:
  void expect(const std::byte* last, std::size_t bytes);
  void prefetch();
  std::int64_t index_in(Register held) const;
  void sample(const Step& step, int lanes) const;
  void store(const Step& step, int lanes);
};

}  // namespace texelscope::cpu
