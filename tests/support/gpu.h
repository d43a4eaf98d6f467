// Skipping, or failing, where there is no GPU.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <string>

namespace texelscope::test {

/// Why CUDA cannot be used here; empty if it can.
const std::string& why_no_gpu();

}  // namespace texelscope::test

/// Skips the test for `reason`, unless TEXELSCOPE_REQUIRE_GPU is set: then it fails.
#define SKIP_FOR_GPU(reason)                                       \
  do {                                                             \
    if (std::getenv("TEXELSCOPE_REQUIRE_GPU")) FAIL() << (reason); \
    GTEST_SKIP() << (reason);                                      \
  } while (false)

#define REQUIRE_GPU() \
  if (!texelscope::test::why_no_gpu().empty()) SKIP_FOR_GPU(texelscope::test::why_no_gpu())
