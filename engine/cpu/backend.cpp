// Memory, and a runner for each kernel of a plan.
#include "engine/cpu/backend.h"

#include <fmt/format.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <chrono>
#include <cstring>

#include "engine/cpu/runner.h"

namespace texelscope::cpu {
namespace {

template <class Work>
double milliseconds(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

class Executable final : public compiler::Executable {
 public:
  Executable(const compiler::Plan& plan, std::span<const Tensor> buffers, tbb::task_arena& arena)
      : arena_(arena) {
    std::size_t bytes = 0;
    for (const auto& kernel : plan.kernels) {
      bytes = std::max(bytes, runners_.emplace_back(kernel, plan, buffers).frame_bytes());
    }
    frames_ = Tensor(requirements({arena.max_concurrency() + 1, static_cast<std::int64_t>(bytes)},
                                  "", DType::uint8, {.row = 4096}));
  }

  double run(std::span<const compiler::Launch> launches, const std::stop_token& stop) override {
    return milliseconds([&] {
      for (const auto& launch : launches) {
        arena_.execute([&] { runners_[launch.kernel].run(launch.values, frames_, stop); });
      }
    });
  }

 private:
  tbb::task_arena& arena_;
  std::vector<Runner> runners_;
  Tensor frames_;  // a row for each thread
};

class Backend final : public compiler::Backend {
 public:
  Backend() { arena_.initialize(); }

  Device device() const override { return Device::cpu; }

  std::string name() const override {
    const int threads = arena_.max_concurrency();
    const std::string_view set = instruction_set();
    return fmt::format("CPU ({}, {} thread{})", set == "AVX3" ? "AVX-512" : set, threads,
                       threads == 1 ? "" : "s");
  }

  void check_memory(double bytes) const override {
    constexpr double gib = 1 << 30;
    if (bytes <= static_cast<double>(host_memory())) return;
    throw Error(fmt::format("the script's arrays need {:.1f} GiB, and this machine has {:.1f} GiB",
                            bytes / gib, host_memory() / gib),
                "use a smaller size or a narrower type");
  }

  Tensor allocate(const Shape& shape, DType dtype) override { return {shape, "", dtype}; }

  Tensor upload(const graph::Source& source) override { return source.tensor.to_host(); }

  void precompile(const compiler::Plan&, const std::stop_token&) override {}

  std::unique_ptr<compiler::Executable> load(const compiler::Plan& plan,
                                             std::span<const Tensor> buffers,
                                             const std::stop_token&) override {
    return std::make_unique<Executable>(plan, buffers, arena_);
  }

  double copy(const Tensor& from, const Tensor& to) override {
    const auto part = [&](const tbb::blocked_range<std::size_t>& range) {
      std::memcpy(to.data() + range.begin(), from.data() + range.begin(), range.size());
    };
    return milliseconds([&] {
      arena_.execute([&] {
        tbb::parallel_for(tbb::blocked_range<std::size_t>(0, from.bytes(), 1 << 16), part,
                          tbb::static_partitioner());
      });
    });
  }

 private:
  tbb::task_arena arena_;
};

}  // namespace

std::shared_ptr<compiler::Backend> make_backend() { return std::make_shared<Backend>(); }

}  // namespace texelscope::cpu
