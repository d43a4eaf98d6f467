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
  Difference result{.count = a.size()};
  std::int64_t finite = 0;
  std::int64_t worst = 0;
  long double squares = 0;
  std::array<Real, 1024> left{};
  std::array<Real, 1024> right{};
  for (std::int64_t first = 0; first < result.count; first += left.size()) {
    const auto count = std::min<std::size_t>(left.size(), result.count - first);
    read_block(a, options.normalize_a, first, std::span(left.data(), count));
    read_block(b, options.normalize_b, first, std::span(right.data(), count));
    for (std::size_t i = 0; i < count; ++i) {
      const Real p = left[i];
      const Real q = right[i];
      if (!std::isfinite(p) || !std::isfinite(q)) {
        result.non_finite += p != q && !(std::isnan(p) && std::isnan(q));
        continue;
      }
      const auto error = static_cast<double>(std::abs(p - q));
      ++finite;
      squares += static_cast<long double>(error) * error;
      result.differing += error > options.atol + options.rtol * std::abs(q);
      if (error > result.max_error) {
        result.max_error = error;
        worst = first + static_cast<std::int64_t>(i);
      }
    }
  }
  result.differing += result.non_finite;
  result.rmse = finite ? static_cast<double>(std::sqrt(squares / finite)) : 0;
  result.psnr = 20 * std::log10(options.peak / result.rmse);
  if (result.max_error > 0) {
    for (const auto stride : dense_strides(a.shape())) {
      result.max_at.push_back(worst / stride);
      worst %= stride;
    }
  }
  return result;
}

}  // namespace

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
