// Choosing a back end, giving a plan its memory, and running only the kernels that must run.
#include "engine/runtime/engine.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <utility>

#include "engine/cpu/backend.h"
#include "engine/cuda/backend.h"
#include "engine/runtime/internal.h"

namespace texelscope {

struct Evaluator::State {
  std::shared_ptr<compiler::Backend> backend;
  Program program;
  compiler::Plan plan;
  std::vector<Tensor> buffers;
  std::vector<Tensor> outputs;
  std::unique_ptr<compiler::Executable> executable;

  std::vector<double> arguments;
  std::vector<std::vector<graph::Scalar>> values;  // the host's, for each kernel
  std::vector<graph::Scalar> previous;
  std::vector<bool> rewritten;  // buffers, in this run
  std::vector<compiler::Launch> launches;
  bool current = false;  // the buffers hold what `values` gives

  void choose_launches() {
    launches.clear();
    rewritten.assign(buffers.size(), false);
    for (int k = 0; k < std::ssize(plan.kernels); ++k) {
      const auto& kernel = plan.kernels[k];
      previous = values[k];
      compiler::evaluate_on_host(kernel, arguments, values[k]);
      const bool stale =
          std::ranges::any_of(kernel.reads, [&](int buffer) { return rewritten[buffer]; });
      if (current && !stale && values[k] == previous) continue;
      launches.push_back({k, values[k]});
      for (const auto& result : kernel.results) rewritten[result.buffer] = true;
    }
    // Shared memory does not keep what a skipped kernel wrote.
    const bool shared =
        std::ranges::any_of(plan.buffers, [](const auto& buffer) { return buffer.shares >= 0; });
    if (shared && !launches.empty() && std::exchange(current, false)) choose_launches();
  }
};

Evaluator::Evaluator(std::unique_ptr<State> state, Statistics statistics)
    : state_(std::move(state)), statistics_(statistics) {}
Evaluator::Evaluator(Evaluator&&) noexcept = default;
Evaluator& Evaluator::operator=(Evaluator&&) noexcept = default;
Evaluator::~Evaluator() = default;

const std::vector<Tensor>& Evaluator::run(const Arguments& arguments, const std::stop_token& stop) {
  State& state = *state_;
  flatten_arguments(state.program, arguments, state.arguments);
  state.choose_launches();
  if (state.launches.empty()) return state.outputs;
  state.current = false;
  statistics_.run_ms = state.executable->run(state.launches, stop);
  state.current = true;
  note_compiling();
  return state.outputs;
}

const std::vector<Tensor>& Evaluator::run() { return run(state_->program.arguments()); }

void Evaluator::invalidate() { state_->current = false; }

void Evaluator::await_kernels(const std::stop_token& stop) {
  state_->executable->await_kernels(stop);
  note_compiling();
}

void Evaluator::note_compiling() {
  compiler::Executable& executable = *state_->executable;
  statistics_.interpreted = executable.interpreted();
  statistics_.compiled = executable.compiled;
  statistics_.compile_ms += std::exchange(executable.background_ms, 0);
}

Engine::Engine(BackendKind kind, int ordinal, Kernels kernels) {
  if (kind != BackendKind::cpu) {
    const auto [devices, why_none] = cuda::list_devices();
    const auto device = std::ranges::find(devices, ordinal, &cuda::DeviceInfo::ordinal);
    if (device != devices.end()) {
      backend_ = cuda::make_backend(*device, kernels);
    } else if (kind == BackendKind::cuda) {
      throw DeviceError(devices.empty() ? fmt::format("there is no CUDA device: {}", why_none)
                                        : fmt::format("there is no CUDA device {}", ordinal),
                        "the CPU back end can run the same script");
    }
  }
  if (!backend_) backend_ = cpu::make_backend();
}

Device Engine::device() const { return backend_->device(); }

std::string Engine::device_name() const { return backend_->name(); }

Evaluator Engine::prepare(const Program& program, const std::vector<Output>& outputs,
                          const std::stop_token& stop) const {
  return prepare_request(program, make_request(program, outputs), stop);
}

Evaluator Engine::prepare_request(const Program& program, const Request& request,
                                  const std::stop_token& stop) const {
  using Clock = std::chrono::steady_clock;
  const auto start = Clock::now();
  auto state = std::make_unique<Evaluator::State>(
      backend_, program, compiler::make_plan(request.graph, request.roots));
  const auto& plan = state->plan;
  const auto planned = Clock::now();

  double bytes = 0;
  for (const auto& buffer : plan.buffers)
    bytes += buffer.shares < 0 ? static_cast<double>(buffer.bytes()) : 0;
  backend_->check_memory(bytes);
  for (const auto& buffer : plan.buffers) {
    if (stop.stop_requested()) throw Cancelled();
    state->buffers.push_back(buffer.source ? backend_->upload(*buffer.source)
                             : buffer.shares >= 0
                                 ? Tensor(requirements(buffer.shape, "", buffer.dtype),
                                          state->buffers[buffer.shares].storage())
                                 : backend_->allocate(buffer.shape, buffer.dtype));
  }
  for (std::size_t i = 0; i < request.roots.size(); ++i) {
    state->outputs.push_back(state->buffers[plan.outputs[i]].reshaped(
        request.graph[request.roots[i]].shape,
        i < request.layouts.size() ? request.layouts[i] : ""));
  }
  const auto allocated = Clock::now();
  state->executable = backend_->load(plan, state->buffers, stop);

  Statistics statistics{.kernels = static_cast<int>(plan.kernels.size()),
                        .compiled = state->executable->compiled,
                        .interpreted = state->executable->interpreted()};
  for (const auto& kernel : plan.kernels) {
    state->values.emplace_back(kernel.instructions.size());
    state->previous.reserve(kernel.instructions.size());
    auto touched = kernel.reads;
    for (const auto& result : kernel.results) {
      if (!std::ranges::contains(touched, result.buffer)) touched.push_back(result.buffer);
    }
    for (const int buffer : touched) statistics.bytes_moved += plan.buffers[buffer].bytes();
  }
  state->launches.reserve(plan.kernels.size());
  state->rewritten.resize(plan.buffers.size());
  flatten_arguments(program, program.arguments(), state->arguments);
  statistics.compile_ms =
      std::chrono::duration<double, std::milli>((planned - start) + (Clock::now() - allocated))
          .count();
  return {std::move(state), statistics};
}

void Engine::precompile(const Program& program, const std::vector<Output>& outputs,
                        const std::stop_token& stop) const {
  const Request request = make_request(program, outputs);
  backend_->precompile(compiler::make_plan(request.graph, request.roots), stop);
}

Tensor Engine::evaluate(const Program& program, const std::string& name) const {
  return prepare(program, {{name}}).run()[0];
}

Tensor Engine::upload(const Tensor& tensor) const { return backend_->upload({tensor}); }

double Engine::copy_ms(std::size_t bytes) const {
  const Tensor filled({static_cast<std::int64_t>(bytes)}, "", DType::uint8);
  std::memset(filled.data(), 0x5A, bytes);  // untouched pages would all be one page of zeros
  const Tensor from = upload(filled);
  const Tensor to = backend_->allocate(from.shape(), from.dtype());
  std::array<double, 21> times{};
  for (auto& time : times) time = backend_->copy(from, to);
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace texelscope
