// Sending steps to the device, and launching the interpreter on them.
#include "engine/cuda/interpreter.h"

#include <algorithm>

#include "engine/cuda/memory.h"

namespace texelscope::cuda {
namespace {

using Reduces = compiler::Kernel::Reduces;

constexpr unsigned blocks_each = 4;  // for each multiprocessor, as kernels/interpreter.h allows

}  // namespace

template <class T>
T* Interpreter::allocate_array(std::size_t count) {
  const auto bytes = static_cast<std::int64_t>(count * sizeof(T));
  return reinterpret_cast<T*>(
      memory_.emplace_back(allocate(ordinal_, {bytes}, "", DType::uint8)).data());
}

template <class T>
const T* Interpreter::send(const std::vector<T>& items) {
  if (items.empty()) return nullptr;
  T* copy = allocate_array<T>(items.size());
  check(cudaMemcpyAsync(copy, items.data(), items.size() * sizeof(T), cudaMemcpyHostToDevice,
                        stream_.get()),
        "sending a kernel's steps");
  return copy;
}

Interpreter::Interpreter(const DeviceInfo& device, PlanSteps steps, Module module,
                         const compiler::Plan& plan, std::span<const Tensor> buffers)
    : ordinal_(device.ordinal),
      blocks_(blocks_each * device.multiprocessors),
      module_(std::move(module)),
      function_(module_.kernel("interpret")) {
  std::vector<kernels::Elements> elements;
  for (const Tensor& buffer : buffers)
    elements.push_back({buffer.data(), static_cast<kernels::Stored>(buffer.dtype())});
  const auto* device_elements = send(elements);
  int register_count = 0;
  for (const auto& own : steps.kernels) register_count = std::max(register_count, own.registers);
  auto* registers =
      allocate_array<std::uint64_t>(std::size_t{blocks_} * block_threads * register_count);

  for (std::size_t k = 0; k < steps.kernels.size(); ++k) {
    KernelSteps& own = steps.kernels[k];
    const compiler::Kernel& kernel = plan.kernels[k];
    const Geometry& geometry = own.geometry;
    std::vector<Finish> finishes;
    std::uint64_t* partial = nullptr;
    for (int t = 0; t < std::ssize(own.totals) && geometry.parts > 1; ++t) {
      if (own.totals[t].channel == 0) {
        const auto size = static_cast<unsigned>(buffers[own.totals[t].buffer].size());
        partial = allocate_array<std::uint64_t>(std::size_t{size} * geometry.parts);
        finishes.push_back({t, size});
      }
      own.totals[t].partial = partial;
    }
    const auto values = kernel.instructions.size() + own.textures.objects.size();
    auto* device_values = allocate_array<std::uint64_t>(values);
    const bool reduces = kernel.reduces != Reduces::nothing;
    calls_.push_back({{.steps = send(own.steps),
                       .samples = send(own.samples),
                       .totals = send(own.totals),
                       .buffers = device_elements,
                       .host_values = device_values,
                       .registers = registers,
                       .step_count = static_cast<int>(own.steps.size()),
                       .total_count = static_cast<int>(own.totals.size()),
                       .slabs = kernel.extent[compiler::slab_loop],
                       .rows = kernel.extent[compiler::row_loop],
                       .columns = kernel.extent[compiler::column_loop],
                       .wide_indices = kernel.index_type == DType::int64,
                       .by_column = kernel.reduces == Reduces::rows,
                       .width = geometry.width,
                       .grid = {geometry.grid[0], geometry.grid[1]}},
                      reduces ? dim3(geometry.block[0], geometry.block[1]) : dim3(block_threads),
                      std::move(finishes),
                      std::vector<std::uint64_t>(values),
                      device_values,
                      Textures(own.textures, module_, plan, buffers)});
  }
}

double Interpreter::run(std::span<const compiler::Launch> launches, const std::stop_token& stop) {
  check(cudaSetDevice(ordinal_), "choosing the device");
  stream_.start();
  for (const auto& [kernel, values] : launches) {
    if (stop.stop_requested()) break;
    Call& call = calls_[kernel];
    call.textures.prepare(values, stream_.get());
    auto& all = call.host_values;
    for (std::size_t i = 0; i < all.size(); ++i) {
      all[i] = i < values.size() ? values[i].bits
                                 : call.textures.object(static_cast<int>(i - values.size()));
    }
    check(cudaMemcpyAsync(call.device_values, all.data(), std::span(all).size_bytes(),
                          cudaMemcpyHostToDevice, stream_.get()),
          "sending a kernel's arguments");
    const auto launch = [&](unsigned blocks, dim3 block, int finishing) {
      void* arguments[] = {&call.steps, &finishing};
      stream_.launch(function_, blocks, block, arguments);
    };
    launch(blocks_, call.block, -1);
    for (const auto& [total, elements] : call.finishes) launch(elements, finish_threads, total);
  }
  const double milliseconds = stream_.finish();
  if (stop.stop_requested()) throw Cancelled();
  return milliseconds;
}

}  // namespace texelscope::cuda
