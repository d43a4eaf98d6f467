// A script that is ready to run on any tensors of the right shapes and types.
#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "../core/script.h"

struct CUstream_st;  // a cudaStream_t and a CUstream both point to one

namespace texelscope {

using NamedTensors = std::vector<std::pair<std::string, Tensor>>;

/// What one run works on.
struct Binding {
  /// One for each of ScriptOptions::tensors, on the plan's device, with any strides and alignment.
  NamedTensors inputs = {};
  /// Where to write, one for each output. If there are none, the run takes them from a pool.
  std::vector<Tensor> outputs = {};
  /// The params and `time`, if they are not to be the program's own.
  std::optional<Arguments> arguments = {};
  /// The CPU ignores it.
  CUstream_st* stream = nullptr;
  std::stop_token stop = {};
};

/// Made by Engine::plan. Cheap to copy, and safe to run from several threads and streams at once.
class Plan {
 public:
  /// On a GPU, queues the work on the stream and returns. The tensors' memory must last until it is
  /// done. Outputs from the pool go back in that stream's order, so the stream must outlive them,
  /// and reading them on the host waits for it. Strides or an alignment that the plan has not met
  /// may need another kernel. Throws Error, DeviceError or Cancelled.
  std::vector<Tensor> run(const Binding& binding = {}) const;

  /// Each output's shape, layout and type, with dense strides.
  const std::vector<Requirements>& outputs() const;
  /// How many kernels it has compiled so far, which no cache held.
  int compiled() const;

  /// For the engine's own use.
  class Variants;
  explicit Plan(std::shared_ptr<Variants> variants) : variants_(std::move(variants)) {}
  const std::shared_ptr<Variants>& variants() const { return variants_; }

 private:
  std::shared_ptr<Variants> variants_;
};

}  // namespace texelscope
