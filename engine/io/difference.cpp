// Compares a block at a time, so that it needs no copy in a wider type.
#include "engine/io/difference.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/core/diagnostic.h"
#include "engine/io/samples.h"

namespace texelscope::io {
namespace {

template <class Real>
void read_block(const Tensor& tensor, bool normalize, std::int64_t first, std::span<Real> to) {
  read_samples(tensor, first, to);
  if (!normalize || (tensor.dtype() != DType::uint8 && tensor.dtype() != DType::uint16)) return;
  const auto top = static_cast<float>(full_scale(tensor.dtype()));
  for (Real& value : to) value = static_cast<float>(value) / top;
}

template <class Real>
Difference compare(const Tensor& a, const Tensor& b, const DifferenceOptions& options) {
  ErrorTally tally(options.atol, options.rtol);
  std::array<Real, 1024> left{};
  std::array<Real, 1024> right{};
  for (std::int64_t first = 0; first < a.size(); first += left.size()) {
    const auto count = std::min<std::size_t>(left.size(), a.size() - first);
    read_block(a, options.normalize_a, first, std::span(left.data(), count));
    read_block(b, options.normalize_b, first, std::span(right.data(), count));
    for (std::size_t i = 0; i < count; ++i) tally.add(left[i], right[i]);
  }
  Difference result = tally.difference(options.peak);
  if (result.max_error > 0) {
    auto worst = tally.worst();
    for (const auto stride : dense_strides(a.shape())) {
      result.max_at.push_back(worst / stride);
      worst %= stride;
    }
  }
  return result;
}

}  // namespace

void ErrorTally::append(const ErrorTally& next) {
  if (next.max_ > max_) worst_ = count_ + next.worst_;
  max_ = std::max(max_, next.max_);
  sum_ += next.sum_;
  squares_ += next.squares_;
  count_ += next.count_;
  left_out_ += next.left_out_;
  non_finite_ += next.non_finite_;
  unequal_ += next.unequal_;
  beyond_ += next.beyond_;
}

Difference ErrorTally::difference(double peak) const {
  const auto finite = std::max<std::int64_t>(count_ - left_out_, 1);
  const auto rmse = static_cast<double>(std::sqrt(squares_ / finite));
  return {.count = count_,
          .unequal = unequal_ + non_finite_,
          .differing = beyond_ + non_finite_,
          .non_finite = non_finite_,
          .max_error = max_,
          .mean_error = sum_ / static_cast<double>(finite),
          .rmse = rmse,
          .psnr = psnr(rmse, peak)};
}

bool comparable(const Shape& a, const Shape& b) {
  const auto with_channel = [](Shape shape) {
    shape.push_back(1);
    return shape;
  };
  return a == b || with_channel(a) == b || a == with_channel(b);
}

Difference difference(const Tensor& a, const Tensor& b, const DifferenceOptions& options) {
  if (!comparable(a.shape(), b.shape())) {
    throw Error(
        fmt::format("the shapes differ: {} and {}", to_string(a.shape()), to_string(b.shape())));
  }
  // A double cannot tell large 64-bit integers apart.
  const auto is_wide = [](DType type) { return is_integer(type) && size_of(type) == 8; };
  return is_wide(a.dtype()) || is_wide(b.dtype())
             ? compare<long double>(a.to_host(), b.to_host(), options)
             : compare<double>(a.to_host(), b.to_host(), options);
}

}  // namespace texelscope::io
