// A fixture whose tests run on each back end.
#pragma once

#include <gmock/gmock.h>

#include "engine/compiler/placement.h"
#include "engine/runtime/engine.h"
#include "tests/support/gpu.h"

namespace texelscope::test {

/// One engine of each kind serves every test, so that they share compiled kernels.
const Engine& shared_engine(BackendKind kind);
/// On the GPU, with its interpreter alone.
const Engine& interpreting_engine();

/// The elements in row-major order.
std::vector<double> elements(const Tensor& tensor);

/// Compiles a program's kernels with NVRTC, which needs no GPU. Fails the test if one does not.
void expect_kernels_compile(const Program& program, const compiler::Placements& placements = {});

class OnEachBackend : public testing::TestWithParam<BackendKind> {
 protected:
  void SetUp() override;
  static const Engine& engine() { return shared_engine(GetParam()); }
  /// The script's result, on the host.
  static Tensor evaluate(const std::string& script, const ScriptOptions& options = {});
  static std::vector<double> values(const std::string& script, const ScriptOptions& options = {}) {
    return elements(evaluate(script, options));
  }
};

}  // namespace texelscope::test

#define RUN_ON_EACH_BACKEND(suite)                                                           \
  INSTANTIATE_TEST_SUITE_P(                                                                  \
      , suite, testing::Values(texelscope::BackendKind::cpu, texelscope::BackendKind::cuda), \
      [](const auto& run) { return run.param == texelscope::BackendKind::cpu ? "cpu" : "cuda"; })
