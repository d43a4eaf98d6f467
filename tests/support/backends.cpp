// Shared engines, the CPU's instruction set, and compiling without a device.
#include "tests/support/backends.h"

#include <hwy/targets.h>

#include <cstdlib>
#include <string_view>

#include "engine/cpu/block.h"
#include "engine/cuda/emit.h"
#include "engine/cuda/nvrtc.h"
#include "engine/runtime/internal.h"

namespace texelscope::test {
namespace {

// Makes the CPU back end use the instructions that TEXELSCOPE_SIMD names, in place of the best.
class LesserInstructions : public testing::Environment {
  void SetUp() override {
    const char* setting = std::getenv("TEXELSCOPE_SIMD");
    if (!setting) return;
    const std::string_view wanted = setting;
    ASSERT_THAT(wanted, testing::AnyOf("avx2", "baseline"));
    const std::string_view best = cpu::instruction_set();
    hwy::DisableTargets((wanted == "avx2" ? HWY_AVX2 : HWY_SSE4) -
                        1);  // better ones have lower bits
    if (cpu::instruction_set() == best) GTEST_SKIP() << "this CPU has nothing better than " << best;
    ASSERT_EQ(cpu::uses_avx2(), wanted == "avx2");
  }
};

// GoogleTest owns it.
[[maybe_unused]] const auto* const lesser_instructions =
    testing::AddGlobalTestEnvironment(new LesserInstructions);

}  // namespace

const Engine& shared_engine(BackendKind kind) {
  if (kind == BackendKind::cpu) {
    static const Engine cpu(kind);
    return cpu;
  }
  static const Engine cuda(kind);
  return cuda;
}

const Engine& interpreting_engine() {
  static const Engine engine(BackendKind::cuda, 0, Kernels::interpreted);
  return engine;
}

std::vector<double> elements(const Tensor& tensor) {
  const Tensor host = tensor.to_host();
  std::vector<double> all(host.size());
  const auto item = size_of(host.dtype());
  for (std::size_t i = 0; i < all.size(); ++i)
    all[i] = read_element(host.dtype(), host.data() + i * item);
  return all;
}

void expect_kernels_compile(const Program& program, const compiler::Placements& placements) {
  const Request request = make_request(program, {Output{}});
  const auto plan = compiler::make_plan(request.graph, request.roots, placements);
  for (int k = 0; k < std::ssize(plan.kernels); ++k) {
    const auto source = cuda::emit(plan, k).text;
    try {
      EXPECT_THAT(cuda::compile(source, {}).cubin, testing::StartsWith("\177ELF"));
    } catch (const cuda::CompileError& error) {
      ADD_FAILURE() << program.text() << "\n" << source << "\n" << error.log;
    }
  }
}

void OnEachBackend::SetUp() {
  if (GetParam() != BackendKind::cuda) return;
  REQUIRE_GPU();
}

Tensor OnEachBackend::evaluate(const std::string& script, const ScriptOptions& options) {
  return engine().evaluate(Program(script, options)).to_host();
}

}  // namespace texelscope::test
