// What a back end provides.
#pragma once

#include <memory>
#include <stop_token>

#include "engine/compiler/plan.h"

namespace texelscope::compiler {

/// One kernel to run, with the values that the host computed for it, by instruction.
struct Launch {
  int kernel;
  std::span<const Scalar> values;
};

/// A plan, ready to run on its buffers.
class Executable {
 public:
  virtual ~Executable() = default;
  /// Returns, with the milliseconds taken, once the results are whole. Allocates nothing.
  virtual double run(std::span<const Launch> launches, const std::stop_token& stop) = 0;
  /// Whether an interpreter stands in for compiled kernels.
  virtual bool interpreted() const { return false; }
  /// Waits for kernels that are compiling in the background. Throws Error or Cancelled.
  virtual void await_kernels(const std::stop_token& /*stop*/) {}

  int compiled = 0;          // kernels that no cache held
  double background_ms = 0;  // spent on them after loading returned
};

/// Safe to use from several threads at once.
class Backend {
 public:
  virtual ~Backend() = default;
  virtual Device device() const = 0;
  virtual std::string name() const = 0;

  /// Throws Error unless the device could hold this many bytes.
  virtual void check_memory(double bytes) const = 0;
  virtual Tensor allocate(const Shape& shape, DType dtype) = 0;
  /// Dense, on this device, and aligned to 16 bytes.
  virtual Tensor upload(const graph::Source& source) = 0;

  virtual void precompile(const Plan& plan, const std::stop_token& stop) = 0;
  /// The plan and the buffers must outlive the result.
  virtual std::unique_ptr<Executable> load(const Plan& plan, std::span<const Tensor> buffers,
                                           const std::stop_token& stop) = 0;

  /// The milliseconds that one plain copy between two of its tensors takes.
  virtual double copy(const Tensor& from, const Tensor& to) = 0;
};

}  // namespace texelscope::compiler
