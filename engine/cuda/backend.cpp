// What lasts from one plan to the next, and whether a plan waits for its kernels.
#include "engine/cuda/backend.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <mutex>

#include "engine/cuda/interpreter.h"
#include "engine/cuda/memory.h"
#include "engine/cuda/modules.h"

namespace texelscope::cuda {
namespace {

// A plan's kernels, as text.
struct Sources {
  explicit Sources(const compiler::Plan& plan) {
    for (int k = 0; k < std::ssize(plan.kernels); ++k)
      texts.insert(kernels.emplace_back(emit(plan, k)).text);
  }

  std::unique_ptr<compiler::Executable> link(int ordinal, const Modules::Loaded& loaded,
                                             const compiler::Plan& plan,
                                             std::span<const Tensor> buffers) const {
    check(cudaSetDevice(ordinal), "choosing the device");
    std::vector<LoadedKernel> all;
    for (const auto& source : kernels) all.push_back({source, loaded.modules.at(source.text)});
    auto executable = std::make_unique<Executable>(ordinal, std::move(all), plan, buffers);
    executable->compiled = loaded.compiled;
    return executable;
  }

  std::vector<KernelSource> kernels;
  Modules::Texts texts;
};

// The interpreter, and from the first run that finds them ready, the compiled kernels.
class Relay final : public compiler::Executable {
 public:
  using Link = std::function<std::unique_ptr<compiler::Executable>(const Modules::Loaded&)>;

  Relay(std::unique_ptr<Interpreter> interpreter, Modules::Pending pending, Link link)
      : runner_(std::move(interpreter)), pending_(std::move(pending)), link_(std::move(link)) {}
  ~Relay() override { pending_.stop.request_stop(); }

  double run(std::span<const compiler::Launch> launches, const std::stop_token& stop) override {
    if (pending_.ready()) await_kernels(stop);
    return runner_->run(launches, stop);
  }

  bool interpreted() const override { return runner_->interpreted(); }

  void await_kernels(const std::stop_token& stop) override {
    if (!interpreted()) return;
    while (!pending_.ready(std::chrono::milliseconds(1))) {
      if (stop.stop_requested()) throw Cancelled();
    }
    runner_ = link_(pending_.result.get());
    compiled = runner_->compiled;
    background_ms = pending_.result.get().milliseconds;
  }

 private:
  std::unique_ptr<compiler::Executable> runner_;
  Modules::Pending pending_;
  Link link_;
};

class Backend final : public compiler::Backend {
 public:
  Backend(DeviceInfo device, Kernels policy)
      : device_(std::move(device)), policy_(policy), modules_(device_) {
    select();
    if (policy == Kernels::interpreted_first) modules_.load_later({make_steps({}).interpreter});
  }

  Device device() const override { return Device::cuda; }
  std::string name() const override { return device_.name; }

  void check_memory(double bytes) const override {
    constexpr double gib = 1 << 30;
    if (bytes <= static_cast<double>(device_.memory)) return;
    throw DeviceError(fmt::format("the script's arrays need {:.1f} GiB, and {} has {:.1f} GiB",
                                  bytes / gib, device_.name, device_.memory / gib),
                      "use a smaller size or a narrower type");
  }

  Tensor allocate(const Shape& shape, DType dtype) override {
    return cuda::allocate(device_.ordinal, shape, "", dtype);
  }

  Tensor upload(const graph::Source& source) override {
    const Tensor& tensor = source.tensor;
    if (!source.immutable) return cuda::upload(device_.ordinal, tensor);
    const std::scoped_lock lock(uploads_mutex_);
    std::erase_if(uploads_, [](const auto& entry) { return entry.second.expired(); });
    auto& kept = uploads_[tensor.storage()];
    if (auto storage = kept.lock())
      return {requirements(tensor.shape(), tensor.layout(), tensor.dtype()), storage};
    Tensor copy = cuda::upload(device_.ordinal, tensor);
    kept = copy.storage();
    return copy;
  }

  void precompile(const compiler::Plan& plan, const std::stop_token& stop) override {
    modules_.load(Sources(plan).texts, stop);
  }

  std::unique_ptr<compiler::Executable> load(const compiler::Plan& plan,
                                             std::span<const Tensor> buffers,
                                             const std::stop_token& stop) override {
    select();
    if (policy_ == Kernels::interpreted) {
      PlanSteps steps = make_steps(plan);
      Module module = modules_.load({steps.interpreter}, stop).modules.begin()->second;
      return std::make_unique<Interpreter>(device_, std::move(steps), module, plan, buffers);
    }
    const Sources sources(plan);
    auto interpreter = stand_in(sources, plan, buffers);
    if (!interpreter)
      return sources.link(device_.ordinal, modules_.load(sources.texts, stop), plan, buffers);
    auto link = [sources, ordinal = device_.ordinal, &plan,
                 buffers](const Modules::Loaded& loaded) {
      return sources.link(ordinal, loaded, plan, buffers);
    };
    return std::make_unique<Relay>(std::move(interpreter), modules_.load_later(sources.texts),
                                   std::move(link));
  }

  double copy(const Tensor& from, const Tensor& to) override {
    select();
    const TimedStream stream;
    stream.start();
    check(cudaMemcpyAsync(to.data(), from.data(), from.bytes(), cudaMemcpyDeviceToDevice,
                          stream.get()),
          "copying");
    return stream.finish();
  }

 private:
  void select() const { check(cudaSetDevice(device_.ordinal), "starting the device"); }

  /// None unless it would spare a wait.
  std::unique_ptr<Interpreter> stand_in(const Sources& sources, const compiler::Plan& plan,
                                        std::span<const Tensor> buffers) {
    if (policy_ != Kernels::interpreted_first) return nullptr;
    PlanSteps steps = make_steps(plan);
    if (!steps.quick) return nullptr;
    if (steps.special) modules_.preload(steps.interpreter);  // for the next edit, if not this one
    const auto cached = [&](const std::string& text) { return modules_.find(text).has_value(); };
    if (std::ranges::all_of(sources.texts, cached)) return nullptr;
    const auto module = modules_.find(steps.interpreter);
    if (!module) return nullptr;
    return std::make_unique<Interpreter>(device_, std::move(steps), *module, plan, buffers);
  }

  DeviceInfo device_;
  Kernels policy_;
  Modules modules_;
  std::mutex uploads_mutex_;
  std::map<std::weak_ptr<Storage>, std::weak_ptr<Storage>, std::owner_less<>>
      uploads_;  // by host storage
};

}  // namespace

std::shared_ptr<compiler::Backend> make_backend(const DeviceInfo& device, Kernels policy) {
  return std::make_shared<Backend>(device, policy);
}

}  // namespace texelscope::cuda
