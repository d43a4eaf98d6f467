// The helpers of the sampling tests.
#include "tests/sampling/harness.h"

#include <fmt/format.h>

#include <cmath>
#include <random>

namespace texelscope::test {

Tensor tensor_of(const Shape& shape, DType type, const Numbers& values) {
  Tensor tensor(shape, {}, type);
  for (std::int64_t i = 0; i < tensor.size(); ++i) {
    write_element(type, tensor.data() + i * size_of(type), values.at(i));
  }
  return tensor;
}

Tensor random_texels(const Shape& shape, DType type, std::uint32_t seed) {
  std::mt19937 random(seed);
  const double range = is_float(type)           ? 1
                       : type == DType::boolean ? 2
                       : size_of(type) == 1     ? 256
                                                : 65536;
  Numbers values(element_count(shape));
  for (auto& value : values) {
    value = (random() * 0x1p-32 - (is_signed(type) ? 0.5 : 0)) * range;
    if (!is_float(type)) value = std::floor(value);
  }
  return tensor_of(shape, type, values);
}

ScriptOptions with_images(const Tensors& images) {
  return {.loader = [images](const std::filesystem::path& path, int /*page*/) {
    for (const auto& [name, tensor] : images) {
      if (name == path) return Asset{tensor, true};
    }
    throw Error("the test has no image " + path.string());
  }};
}

::testing::AssertionResult within(const Numbers& actual, const Numbers& expected,
                                  double tolerance) {
  if (actual.size() != expected.size() || actual.empty()) {
    return ::testing::AssertionFailure() << actual.size() << " values for " << expected.size();
  }
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const double a = actual[i];
    const double b = expected[i];
    if (a == b || std::abs(a - b) <= tolerance || (std::isnan(a) && std::isnan(b))) continue;
    return ::testing::AssertionFailure() << fmt::format("element {} is {}, not {}", i, a, b);
  }
  return ::testing::AssertionSuccess();
}

std::string error_of(const std::string& script, const Tensors& images) {
  try {
    const Program program(script, with_images(images));
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace texelscope::test
