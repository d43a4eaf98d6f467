// Conversions go through a block of doubles, so that twelve types need 24 loops and not 144.
#include "engine/io/samples.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "engine/core/diagnostic.h"

namespace texelscope::io {
namespace {

bool is_image_integer(DType type) { return type == DType::uint8 || type == DType::uint16; }

// `values` are on a scale whose top is `one`.
void write_scaled(std::span<const double> values, double one, DType depth, std::byte* to) {
  const double top = full_scale(depth);
  const auto scaled = [&](double value) {
    return (value > 0 ? std::min(value, one) : 0) * (top / one) + 0.5;
  };
  if (depth == DType::uint8) {
    std::ranges::transform(values, reinterpret_cast<std::uint8_t*>(to), scaled);
  } else if (depth == DType::uint16) {
    std::ranges::transform(values, reinterpret_cast<std::uint16_t*>(to), scaled);
  } else {
    for (std::size_t i = 0; i < values.size(); ++i) {
      write_element(depth, to + i * size_of(depth), std::floor(scaled(values[i])));
    }
  }
}

void write_exact(std::span<const double> values, DType depth, std::byte* to) {
  const auto item = size_of(depth);
  for (const double value : values) {
    write_element(depth, to, value);
    if (read_element(depth, to) != value || std::abs(value) >= 0x1p53) {
      throw Error(fmt::format("the integer {:.0f} does not fit in {}", value, name_of(depth)),
                  "use .npy, or cast or clip the result in the script");
    }
    to += item;
  }
}

template <class Word>
void swap_words(const Tensor& tensor) {
  for (Word& word : std::span(tensor.data<Word>(), tensor.size())) word = std::byteswap(word);
}

}  // namespace

void swap_bytes(const Tensor& tensor) {
  const auto item = size_of(tensor.dtype());
  if (item == 2) swap_words<std::uint16_t>(tensor);
  if (item == 4) swap_words<std::uint32_t>(tensor);
  if (item == 8) swap_words<std::uint64_t>(tensor);
}

double full_scale(DType type) {
  return is_integer(type) ? std::ldexp(1.0, 8 * size_of(type) - is_signed(type)) - 1 : 1;
}

void convert_samples(const Tensor& tensor, std::int64_t first, std::int64_t count, DType depth,
                     std::byte* to) {
  const auto type = tensor.dtype();
  if (type == depth) {
    std::copy_n(tensor.data() + first * size_of(type), count * size_of(type), to);
    return;
  }
  std::array<double, 2048> block{};
  for (std::int64_t done = 0; done < count; done += block.size()) {
    const std::span values(block.data(), std::min<std::size_t>(block.size(), count - done));
    read_samples(tensor, first + done, values);
    std::byte* out = to + done * size_of(depth);
    if (is_integer(type) && !(is_image_integer(type) && is_image_integer(depth))) {
      write_exact(values, depth, out);
    } else if (!is_float(depth)) {
      write_scaled(values, full_scale(type), depth, out);
    } else if (depth == DType::float16) {
      std::ranges::transform(values, reinterpret_cast<_Float16*>(out),
                             [](double value) { return static_cast<_Float16>(value); });
    } else if (depth == DType::float32) {
      std::ranges::copy(values, reinterpret_cast<float*>(out));
    } else {
      std::ranges::copy(values, reinterpret_cast<double*>(out));
    }
  }
}

}  // namespace texelscope::io
