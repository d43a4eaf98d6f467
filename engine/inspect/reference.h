// Someone else's output, and how far a result is from it.
#pragma once

#include <vector>

#include "engine/core/script.h"

namespace texelscope::inspect {

/// In the units of the script's result.
struct Errors {
  std::int64_t count = 0;
  std::int64_t differing = 0;
  std::int64_t beyond_rounding = 0;
  double mean = 0;  // of the absolute differences
  double rmse = 0;
  double max = 0;
  std::vector<std::int64_t> suspects = {};  // some of the pixels that differ most
};

/// A result is first rounded to the reference's type, as saving it would.
class Reference {
 public:
  /// `unit_range` says that the result is floats of about 0...1. Throws Error unless the file has
  /// the result's shape, axes of 1 aside, or that shape with the channels first.
  Reference(const Asset& file, const Variable& result, std::int64_t channels, bool unit_range);

  /// Of some of its pixels.
  Reference part(const std::vector<std::int64_t>& pixels) const;
  /// With a dense host tensor of as many elements.
  Errors compare(const Tensor& result) const;

  std::vector<double> values() const;
  std::int64_t pixels() const { return elements_.shape()[0]; }
  /// How many of its own units make one of the result's.
  double scale() const { return scale_; }
  bool is_8_bit() const { return scale_ == 255; }
  /// The largest difference that rounding explains.
  double tolerance() const { return tolerance_; }
  double low() const { return low_; }
  double high() const { return high_; }

 private:
  Tensor elements_;  // (pixels, channels)
  double scale_ = 1, low_ = 0, high_ = 0, tolerance_ = 0;
};

/// The elements of a dense host tensor.
std::vector<double> to_doubles(const Tensor& tensor);

}  // namespace texelscope::inspect
