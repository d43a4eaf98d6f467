// What lasts from one plan to the next: loaded kernels, and uploaded files.
#include "engine/cuda/backend.h"

#include <fmt/format.h>
#include <tbb/parallel_for_each.h>

#include <atomic>
#include <map>
#include <mutex>

#include "engine/cuda/executable.h"
#include "engine/cuda/kernel_cache.h"
#include "engine/cuda/memory.h"

namespace texelscope::cuda {
namespace {

constexpr std::size_t most_modules = 256;

class Backend final : public compiler::Backend {
 public:
  explicit Backend(DeviceInfo device) : device_(std::move(device)) { select(); }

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
    int compiled = 0;
    load_kernels(plan, compiled, stop);
  }

  std::unique_ptr<compiler::Executable> load(const compiler::Plan& plan,
                                             std::span<const Tensor> buffers,
                                             const std::stop_token& stop) override {
    int compiled = 0;
    auto executable = std::make_unique<Executable>(
        device_.ordinal, load_kernels(plan, compiled, stop), plan, buffers);
    executable->compiled = compiled;
    return executable;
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
  struct Loaded {
    Module module;
    std::uint64_t last_use;
  };

  void select() const { check(cudaSetDevice(device_.ordinal), "starting the device"); }

  std::optional<Module> recall(const std::string& text) {
    const std::scoped_lock lock(modules_mutex_);
    const auto found = modules_.find(text);
    if (found == modules_.end()) return std::nullopt;
    found->second.last_use = ++clock_;
    return found->second.module;
  }

  void remember(const std::string& text, const Module& module) {
    const std::scoped_lock lock(modules_mutex_);
    modules_.emplace(text, Loaded{module, ++clock_});
    if (modules_.size() <= most_modules) return;
    modules_.erase(std::ranges::min_element(
        modules_, {}, [](const auto& entry) { return entry.second.last_use; }));
  }

  std::vector<LoadedKernel> load_kernels(const compiler::Plan& plan, int& compiled,
                                         const std::stop_token& stop) {
    std::vector<KernelSource> sources;
    std::map<std::string, std::optional<Module>> distinct;
    for (int k = 0; k < std::ssize(plan.kernels); ++k)
      distinct[sources.emplace_back(emit(plan, k)).text];
    std::atomic<int> count = 0;
    tbb::parallel_for_each(distinct, [&](auto& entry) {
      auto& [text, module] = entry;
      module = recall(text);
      if (module) return;
      const auto cached = cache_.get(text, device_.architecture, stop);
      count += cached.compiled;
      select();
      remember(text, module.emplace(cached.cubin));
    });
    compiled = count;
    select();
    std::vector<LoadedKernel> kernels;
    for (auto& source : sources) {
      Module module = *distinct[source.text];
      kernels.push_back({std::move(source), std::move(module)});
    }
    return kernels;
  }

  DeviceInfo device_;
  KernelCache cache_;
  std::mutex modules_mutex_;
  std::map<std::string, Loaded> modules_;  // by source
  std::uint64_t clock_ = 0;
  std::mutex uploads_mutex_;
  std::map<std::weak_ptr<Storage>, std::weak_ptr<Storage>, std::owner_less<>>
      uploads_;  // by host storage
};

}  // namespace

std::shared_ptr<compiler::Backend> make_backend(const DeviceInfo& device) {
  return std::make_shared<Backend>(device);
}

}  // namespace texelscope::cuda
