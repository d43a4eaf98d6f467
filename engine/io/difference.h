// How far apart two tensors are.
#pragma once

#include <cstdint>

#include "../core/tensor.h"

namespace texelscope::io {

struct DifferenceOptions {
  /// Elements agree when |a - b| <= atol + rtol * |b|, or when both are NaN.
  double atol = 0;
  double rtol = 0;
  /// Whether to read that side's uint8 or uint16 as float32 in 0...1, as `load` reads an image.
  bool normalize_a = false;
  bool normalize_b = false;
  double peak = 1;  // the signal, for PSNR
};

struct Difference {
  std::int64_t count = 0;
  std::int64_t differing = 0;   // beyond the tolerance; includes `non_finite`
  std::int64_t non_finite = 0;  // a NaN or infinity on one side that the other does not match
  // The rest is over the pairs in which both are finite.
  double max_error = 0;
  Shape max_at = {};  // an index into `a`; empty while `max_error` is 0
  double rmse = 0;
  double psnr = 0;  // in dB; infinite for no error
};

/// Whether the shapes are the same, a last axis of 1 aside.
bool comparable(const Shape& a, const Shape& b);

/// The tensors may be on any device and of any types. Throws Error unless they are comparable.
Difference difference(const Tensor& a, const Tensor& b, const DifferenceOptions& options = {});

}  // namespace texelscope::io
