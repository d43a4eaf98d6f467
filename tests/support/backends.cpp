// Shared engines, and compiling without a device.
#include "tests/support/backends.h"

#include "engine/cuda/emit.h"
#include "engine/cuda/nvrtc.h"
#include "engine/runtime/internal.h"

namespace texelscope::test {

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

void expect_kernels_compile(const Program& program) {
  const Request request = make_request(program, {Output{}});
  const auto plan = compiler::make_plan(request.graph, request.roots);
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
