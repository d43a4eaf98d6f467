// Running a script on each back end, and comparing its numbers.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <vector>

#include "tests/support/backends.h"

namespace texelscope::test {

using Numbers = std::vector<double>;
using Tensors = std::vector<std::pair<std::string, Tensor>>;

Tensor tensor_of(const Shape& shape, DType type, const Numbers& values);
/// Floats in 0...1, and integers over at most a 16-bit range.
Tensor random_texels(const Shape& shape, DType type, std::uint32_t seed);

/// Scripts can `load("NAME")` these, as they would an image: unsigned texels read as 0...1.
ScriptOptions with_images(const Tensors& images);

/// NaNs match each other. Says where the first difference is.
::testing::AssertionResult within(const Numbers& actual, const Numbers& expected, double tolerance);

/// What checking `script` throws, or "no error".
std::string error_of(const std::string& script, const Tensors& images = {});

class WithImages : public OnEachBackend {
 protected:
  static bool on_gpu() { return GetParam() == BackendKind::cuda; }
  static Tensor run(const std::string& script, const Tensors& images = {}) {
    return evaluate(script, with_images(images));
  }
  static Numbers numbers(const std::string& script, const Tensors& images = {}) {
    return elements(run(script, images));
  }
};

}  // namespace texelscope::test
