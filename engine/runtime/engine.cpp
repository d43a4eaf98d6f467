// Choosing a back end, and making plans and evaluators on it.
#include "engine/runtime/engine.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "engine/cpu/backend.h"
#include "engine/cuda/backend.h"
#include "engine/runtime/variants.h"

namespace texelscope {

Engine::Engine(BackendKind kind, int ordinal, Kernels kernels) {
  if (kind != BackendKind::cpu) {
    const cuda::DeviceList list = cuda::list_devices();
    if (kind == BackendKind::cuda ||
        std::ranges::contains(list.devices, ordinal, &cuda::DeviceInfo::ordinal)) {
      backend_ = cuda::make_backend(list.with_ordinal(ordinal), kernels);
    }
  }
  if (!backend_) backend_ = cpu::make_backend();
}

Device Engine::device() const { return backend_->device(); }

int Engine::ordinal() const { return backend_->ordinal(); }

std::string Engine::device_name() const { return backend_->name(); }

Plan Engine::plan(const Program& program, const std::vector<Output>& outputs,
                  const std::stop_token& stop) const {
  Plan plan(std::make_shared<Plan::Variants>(backend_, program, make_request(program, outputs)));
  plan.variants()->variant_for(given_tensors(program), {}, stop);  // most runs will want this one
  return plan;
}

Evaluator Engine::prepare(const Program& program, const std::vector<Output>& outputs,
                          const std::stop_token& stop) const {
  return prepare_request(program, make_request(program, outputs), stop);
}

Evaluator Engine::prepare_request(const Program& program, const Request& request,
                                  const std::stop_token& stop) const {
  return {Plan(std::make_shared<Plan::Variants>(backend_, program, request)),
          given_tensors(program), stop};
}

void Engine::precompile(const Program& program, const std::vector<Output>& outputs,
                        const std::stop_token& stop) const {
  const Request request = make_request(program, outputs);
  backend_->precompile(compiler::make_plan(request.graph, request.roots), stop);
}

Tensor Engine::evaluate(const Program& program, const std::string& name) const {
  return prepare(program, {{name}}).run()[0];
}

Tensor Engine::upload(const Tensor& tensor) const { return backend_->upload(tensor); }

double Engine::copy_ms(std::size_t bytes) const {
  const Tensor filled({static_cast<std::int64_t>(bytes)}, "", DType::uint8);
  std::memset(filled.data(), 0x5A, bytes);  // untouched pages would all be one page of zeros
  const Tensor from = upload(filled);
  const Tensor to = backend_->allocate(from.shape(), from.dtype());
  std::array<double, 21> times{};
  for (auto& time : times)
    time = backend_->timed([&](compiler::Stream stream) { backend_->copy(from, to, stream); });
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace texelscope
