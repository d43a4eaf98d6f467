// How far apart two tensors are: the one measure of error, for `diff`, `match` and the viewer.
#pragma once

#include <cmath>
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
  std::int64_t unequal = 0;     // at all; two NaNs are equal
  std::int64_t differing = 0;   // beyond the tolerance; includes `non_finite`
  std::int64_t non_finite = 0;  // a NaN or infinity on one side that the other does not match
  // The rest is over the pairs in which both are finite.
  double max_error = 0;
  Shape max_at = {};  // an index into `a`; empty while `max_error` is 0
  double mean_error = 0;
  double rmse = 0;
  double psnr = 0;  // in dB; infinite for no error
};

/// In dB, for a signal of `peak`; infinite for no error.
inline double psnr(double rmse, double peak) { return 20 * std::log10(peak / rmse); }

/// Sums up pairs of elements into a Difference.
class ErrorTally {
 public:
  ErrorTally() = default;
  /// The tolerances are those of DifferenceOptions.
  ErrorTally(double atol, double rtol) : atol_(atol), rtol_(rtol) {}

  template <class Real>
  void add(Real a, Real b) {
    ++count_;
    if (!std::isfinite(a) || !std::isfinite(b)) {
      ++left_out_;
      non_finite_ += a != b && !(std::isnan(a) && std::isnan(b));
    } else if (a != b) {
      const auto error = static_cast<double>(std::abs(a - b));
      ++unequal_;
      beyond_ += error > atol_ + rtol_ * std::abs(b);
      sum_ += error;
      squares_ += static_cast<long double>(error) * error;
      if (error > max_) worst_ = count_ - 1;
      if (error > max_) max_ = error;
    }
  }
  /// Takes in a tally of the pairs that follow this one's.
  void append(const ErrorTally& next);

  /// Without `max_at`.
  Difference difference(double peak = 1) const;
  double max_error() const { return max_; }
  /// The number of the first pair with that error, from 0.
  std::int64_t worst() const { return worst_; }

 private:
  double atol_ = 0, rtol_ = 0, max_ = 0, sum_ = 0;
  long double squares_ = 0;  // which may pass a double's range
  std::int64_t count_ = 0, left_out_ = 0, non_finite_ = 0, unequal_ = 0, beyond_ = 0, worst_ = 0;
};

/// Whether the shapes are the same, a last axis of 1 aside.
bool comparable(const Shape& a, const Shape& b);

/// The tensors may be on any device and of any types. Throws Error unless they are comparable.
Difference difference(const Tensor& a, const Tensor& b, const DifferenceOptions& options = {});

}  // namespace texelscope::io
