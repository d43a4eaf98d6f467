// Launching. A run only copies the host's values into arguments that are already laid out.
#include "engine/cuda/executable.h"

#include <map>

#include "engine/cuda/memory.h"

namespace texelscope::cuda {

TimedStream::TimedStream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
  stream_.reset(stream, cudaStreamDestroy);
  for (auto& owner : events_) {
    cudaEvent_t event = nullptr;
    check(cudaEventCreate(&event), "making an event");
    owner.reset(event, cudaEventDestroy);
  }
}

void TimedStream::start() const {
  check(cudaEventRecord(events_[0].get(), get()), "starting a run");
}

void TimedStream::launch(const void* function, dim3 grid, dim3 block, void** arguments) const {
  check(cudaLaunchKernel(function, grid, block, arguments, 0, get()), "launching a kernel");
}

double TimedStream::finish() const {
  check(cudaEventRecord(events_[1].get(), get()), "running a kernel");
  check(cudaEventSynchronize(events_[1].get()), "running a kernel");
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, events_[0].get(), events_[1].get()), "timing a run");
  return milliseconds;
}

Executable::Executable(int ordinal, std::vector<LoadedKernel> kernels, const compiler::Plan& plan,
                       std::span<const Tensor> buffers)
    : ordinal_(ordinal), kernels_(std::move(kernels)) {
  for (std::size_t k = 0; k < kernels_.size(); ++k) {
    const auto& [source, module] = kernels_[k];
    const Geometry& geometry = source.geometry;
    std::map<int, std::byte*> partial_of;
    for (const auto& result : plan.kernels[k].results) {
      const Tensor& out = buffers[result.buffer];
      partials_.push_back(geometry.parts == 1
                              ? out
                              : allocate(ordinal, {geometry.parts, out.size()}, "", out.dtype()));
      partial_of[result.buffer] = partials_.back().data();
    }
    textures_.emplace_back(source.textures, module, plan, buffers);
    auto& calls = calls_.emplace_back();
    const auto [x, y, z] = geometry.grid;
    calls.push_back({module.kernel(source.main.name),
                     {x, y, z},
                     {geometry.block[0], geometry.block[1]},
                     &source.main});
    if (geometry.parts > 1) {
      calls.push_back({module.kernel(source.finish->name), geometry.finish_blocks, finish_threads,
                       &*source.finish});
    }
    for (Call& call : calls) {
      for (const Parameter& parameter : call.entry->parameters) {
        const auto* address =
            parameter.kind == Parameter::Kind::buffer    ? buffers[parameter.index].data()
            : parameter.kind == Parameter::Kind::partial ? partial_of[parameter.index]
                                                         : nullptr;
        call.arguments.push_back(address ? reinterpret_cast<std::uint64_t>(address)
                                         : parameter.number);
      }
      for (auto& argument : call.arguments) call.addresses.push_back(&argument);
    }
  }
}

double Executable::run(std::span<const compiler::Launch> launches, const std::stop_token& stop) {
  check(cudaSetDevice(ordinal_), "choosing the device");
  stream_.start();
  for (const auto& launch : launches) {
    if (stop.stop_requested()) break;
    textures_[launch.kernel].prepare(launch.values, stream_.get());
    for (Call& call : calls_[launch.kernel]) {
      for (std::size_t i = 0; i < call.arguments.size(); ++i) {
        const Parameter& parameter = call.entry->parameters[i];
        if (parameter.kind == Parameter::Kind::value)
          call.arguments[i] = launch.values[parameter.index].bits;
        if (parameter.kind == Parameter::Kind::texture) {
          call.arguments[i] = textures_[launch.kernel].object(parameter.index);
        }
      }
      stream_.launch(call.function, call.grid, call.block, call.addresses.data());
    }
  }
  const double milliseconds = stream_.finish();
  if (stop.stop_requested()) throw Cancelled();
  return milliseconds;
}

}  // namespace texelscope::cuda
