// Comparing in blocks, on all cores, with no copy of either picture.
#include "engine/inspect/reference.h"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "engine/core/visit.h"

namespace texelscope::inspect {
namespace {

constexpr std::int64_t block_size = 4096;
constexpr std::size_t most_suspects = 256;

void read(const Tensor& tensor, std::int64_t first, std::span<double> to) {
  visit_type(tensor.dtype(),
             [&]<class T>(T) { std::copy_n(tensor.data<T>() + first, to.size(), to.begin()); });
}

Shape squeezed(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

Tensor with_channels_last(const Tensor& planes, std::int64_t channels) {
  const auto pixels = planes.size() / channels;
  const Tensor result({pixels, channels}, "", planes.dtype());
  const auto bytes = size_of(planes.dtype());
  for (std::int64_t i = 0; i < planes.size(); ++i)
    std::memcpy(result.data() + i * bytes,
                planes.data() + (i % channels * pixels + i / channels) * bytes, bytes);
  return result;
}

// Scales and rounds as storing would. Adding and removing a large number rounds to even.
void quantize(std::span<double> values, DType from, DType to, double scale) {
  if (is_float(to)) {
    if (to != DType::float64)
      visit_type(to, [&]<class T>(T) {
        for (double& value : values) value = static_cast<T>(value);
      });
    return;
  }
  const double count = to == DType::boolean ? 2 : std::ldexp(1, 8 * static_cast<int>(size_of(to)));
  const double low = is_signed(to) ? -count / 2 : 0, high = low + count - 1;
  for (double& value : values) {
    value = from == DType::float32 ? static_cast<float>(value * scale) : value * scale;
    value = value > low ? std::min(value, high) : value <= low ? low : 0;
    value = (value + 0x1.8p52) - 0x1.8p52;
  }
}

}  // namespace

std::vector<double> to_doubles(const Tensor& tensor) {
  std::vector<double> values(tensor.size());
  read(tensor, 0, values);
  return values;
}

Reference::Reference(const Asset& file, const Variable& result, std::int64_t channels,
                     bool unit_range) {
  const Tensor tensor = file.tensor.to_host();
  Shape planar = squeezed(result.shape);
  if (channels > 1) std::ranges::rotate(planar, planar.end() - 1);
  if (squeezed(tensor.shape()) == squeezed(result.shape)) {
    elements_ = tensor.reshaped({tensor.size() / channels, channels});
  } else if (squeezed(tensor.shape()) == planar) {
    elements_ = with_channels_last(tensor, channels);
  } else {
    throw Error(fmt::format("the reference has the shape {}, but the script's result has {}",
                            to_string(tensor.shape()), to_string(result.shape)),
                "set the canvas with size(w, h) or --size, and pick channels as in out.rgb");
  }
  low_ = HUGE_VAL;
  high_ = -HUGE_VAL;
  std::vector<double> block;
  for (std::int64_t first = 0; first < elements_.size(); first += block_size) {
    block.resize(std::min(block_size, elements_.size() - first));
    read(elements_, first, block);
    for (const double value : block) {
      if (!std::isfinite(value)) continue;
      low_ = std::min(low_, value);
      high_ = std::max(high_, value);
    }
  }
  if (low_ > high_) low_ = high_ = 0;
  const DType type = tensor.dtype();
  if ((type == DType::uint8 || type == DType::uint16) && unit_range &&
      (file.normalize || high_ > 4))
    scale_ = type == DType::uint8 ? 255 : 65535;
  low_ /= scale_;
  high_ /= scale_;
  // A float32 coordinate near 2000 is good to about 1e-4 of a texel.
  tolerance_ = std::max(-low_, high_) * (type == DType::float16 ? 1e-3 : 2e-4);
  if (!is_float(type)) tolerance_ = std::max(tolerance_, 1 / scale_);
}

Reference Reference::part(const std::vector<std::int64_t>& pixels) const {
  Reference part = *this;
  part.elements_ = Tensor({std::ssize(pixels), elements_.shape()[1]}, "", elements_.dtype());
  const auto bytes = elements_.shape()[1] * size_of(elements_.dtype());
  for (std::size_t i = 0; i < pixels.size(); ++i)
    std::memcpy(part.elements_.data() + i * bytes, elements_.data() + pixels[i] * bytes, bytes);
  return part;
}

std::vector<double> Reference::values() const {
  auto values = to_doubles(elements_);
  for (double& value : values) value /= scale_;
  return values;
}

Errors Reference::compare(const Tensor& result) const {
  struct Block {
    double sum = 0, squares = 0, max = 0;
    std::int64_t differing = 0, beyond = 0, worst = 0;
  };
  const auto count = elements_.size();
  const double allowed = tolerance_ * scale_ * 1.001;
  // What a NaN or an infinity on one side counts for.
  const double mismatch = std::max({-low_, high_, 1.0}) * scale_;
  std::vector<Block> blocks((count + block_size - 1) / block_size);
  tbb::parallel_for(std::size_t{0}, blocks.size(), [&](std::size_t b) {
    const auto first = static_cast<std::int64_t>(b) * block_size;
    std::vector<double> ours(std::min(block_size, count - first)), theirs(ours.size());
    read(result, first, ours);
    read(elements_, first, theirs);
    quantize(ours, result.dtype(), elements_.dtype(), scale_);
    Block block;
    for (std::size_t i = 0; i < ours.size(); ++i) {
      if (ours[i] == theirs[i]) continue;
      double error = std::abs(ours[i] - theirs[i]);
      if (!std::isfinite(error))
        error = std::isnan(ours[i]) && std::isnan(theirs[i]) ? 0 : mismatch;
      block.sum += error;
      block.squares += error * error;
      block.differing += error > 0;
      block.beyond += error > allowed;
      if (error > block.max) block.worst = first + static_cast<std::int64_t>(i);
      block.max = std::max(block.max, error);
    }
    blocks[b] = block;
  });
  std::ranges::stable_sort(blocks, std::greater(), &Block::max);
  Errors errors{.count = count, .max = blocks[0].max / scale_};
  for (const Block& block : blocks) {
    errors.differing += block.differing;
    errors.beyond_rounding += block.beyond;
    errors.mean += block.sum / scale_ / static_cast<double>(count);
    errors.rmse += block.squares / static_cast<double>(count);
    if (block.max > 0 && errors.suspects.size() < most_suspects)
      errors.suspects.push_back(block.worst / elements_.shape()[1]);
  }
  errors.rmse = std::sqrt(errors.rmse) / scale_;
  return errors;
}

}  // namespace texelscope::inspect
