// What the tests of files share.
#pragma once

#include <gmock/gmock.h>

#include <cmath>
#include <random>
#include <ranges>
#include <string>
#include <vector>

#include "engine/core/files.h"
#include "engine/io/details.h"
#include "engine/io/load.h"
#include "engine/io/save.h"
#include "tests/support/scratch.h"

namespace texelscope::test {

using testing::ElementsAre;
using testing::HasSubstr;

inline Tensor tensor_of(const Shape& shape, DType type, const std::vector<double>& values) {
  const Tensor tensor(shape, "", type);
  for (std::size_t i = 0; i < values.size(); ++i) {
    write_element(type, tensor.data() + i * size_of(type), values[i]);
  }
  return tensor;
}

inline std::string bytes_of(const Tensor& tensor) { return {tensor.data<char>(), tensor.bytes()}; }

inline std::vector<double> values_of(const Tensor& tensor) {
  std::vector<double> values;
  for (std::size_t at = 0; at < tensor.bytes(); at += size_of(tensor.dtype())) {
    values.push_back(read_element(tensor.dtype(), tensor.data() + at));
  }
  return values;
}

/// Of two tensors of one size; NaN if an element is.
inline double largest_difference(const Tensor& a, const Tensor& b) {
  double largest = 0;
  for (const auto [x, y] : std::views::zip(values_of(a), values_of(b))) {
    if (std::isnan(x - y)) return NAN;
    largest = std::max(largest, std::abs(x - y));
  }
  return largest;
}

/// Any bits for integers; finite values for floats.
inline Tensor noise(const Shape& shape, DType type) {
  const Tensor tensor(shape, "", type);
  std::mt19937 random(7);
  for (std::size_t at = 0; at < tensor.bytes(); ++at) {
    const bool is_top = (at + 1) % size_of(type) == 0;
    const unsigned mask = type == DType::boolean ? 1 : is_float(type) && is_top ? 0xBF : 0xFF;
    tensor.data()[at] = static_cast<std::byte>(random() & mask);
  }
  return tensor;
}

/// The text of the Error that `action` throws.
template <class Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

class Files : public testing::Test {
 protected:
  Tensor load_bytes(const std::string& name, std::string_view bytes) const {
    return io::load(folder.write(name, bytes)).tensor;
  }
  std::string refusal(const std::string& name, std::string_view bytes) const {
    return error_of([&] { load_bytes(name, bytes); });
  }
  Tensor through(const std::string& name, const Tensor& tensor,
                 const io::SaveOptions& options = {}) const {
    io::save(tensor, folder / name, options);
    return io::load(folder / name).tensor;
  }

  Scratch folder;
};

}  // namespace texelscope::test
