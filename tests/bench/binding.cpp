// The host's time for a run of a ready plan, for a plan at a new size, and for joining many parts.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "engine/runtime/engine.h"
#include "engine/runtime/view.h"

namespace {

using namespace texelscope;

constexpr const char* swirl =
    "twist = param(1); dx = x - width / 2; dy = y - height / 2\n"
    "turn = twist * exp(-hypot(dx, dy) / 100)\n"
    "sample(img, width / 2 + dx * cos(turn) - dy * sin(turn),"
    " height / 2 + dx * sin(turn) + dy * cos(turn))";
constexpr const char* standardise = "(img - mean(img)) / std(img)";

template <class Work>
double microseconds(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
      .count();
}

double median(std::vector<double> times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

Program program_for(const std::string& script, std::int64_t height, std::int64_t width,
                    std::int64_t channels) {
  const auto image = requirements({height, width, channels}, "HWC", DType::float32);
  return Program(script, {.tensors = {{"img", placeholder(image)}}});
}

void time_runs(const Engine& engine, const char* name, const char* script) {
  const Tensor image = engine.upload(Tensor({8, 8, 4}, "HWC", DType::float32));
  const Program program(script, {.tensors = {{"img", image}}});
  const Plan plan = engine.plan(program);
  const int kernels = engine.prepare(program).statistics().kernels;
  Binding binding{.inputs = {{"img", image}}};
  for (const char* outputs : {"the pool's", "the caller's"}) {
    std::vector<double> times;
    for (int i = 0; i < 2000; ++i) {
      times.push_back(microseconds([&] { plan.run(binding); }));
      if (i % 50 == 0) image.at({0, 0, 0});  // so that the device's queue never fills
    }
    fmt::print("run {} into {} output: {:.1f} us a kernel, with {}\n", name, outputs,
               median(times) / kernels, kernels);
    binding.outputs = plan.run({binding.inputs});
  }
}

void time_new_sizes(const Engine& engine, const char* name, const char* script, int channels,
                    int step) {
  engine.plan(program_for(script, 480, 640, channels));
  std::vector<double> times;
  int compiled = 0;
  for (int i = 1; i <= 100; ++i) {
    times.push_back(microseconds([&] {
      compiled +=
          engine.plan(program_for(script, 480 + 7 * i, 640 + step * i, channels)).compiled();
    }));
  }
  fmt::print("plan {} at 100 new sizes, {} channels, widths {} apart: {:.0f} us, {} compiled\n",
             name, channels, step, median(times), compiled);
}

void time_joins(const Engine& engine) {
  const Tensor image = engine.upload(Tensor({256, 256, 3}, "HWC", DType::float32));
  for (const int parts : {10, 100, 1000}) {
    const auto script = fmt::format("stack([sample(a, x + i * .1, y) for i in range({})])", parts);
    const double time =
        microseconds([&] { engine.evaluate(Program(script, {.tensors = {{"a", image}}})); });
    fmt::print("check, compile and run a stack of {} samples: {:.0f} ms\n", parts, time / 1000);
  }
}

}  // namespace

int main() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  const Engine engine;
  fmt::print("{}\n", engine.device_name());
  for (const auto& [name, script] : {std::pair{"swirl", swirl}, {"standardise", standardise}}) {
    time_runs(engine, name, script);
    for (const auto& [channels, step] : {std::pair{4, 13}, {3, 16}, {3, 13}})
      time_new_sizes(engine, name, script, channels, step);
  }
  time_joins(engine);
}
