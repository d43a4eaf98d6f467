// `bench`: a script's time, beside a copy that moves as many bytes.
#include <algorithm>
#include <chrono>
#include <memory>

#include "app/cli/command.h"
#include "app/cli/report.h"

namespace texelscope::cli {
namespace {

// Sorted. With `runs` of 0, as many as fit in about a second.
std::vector<double> time_runs(Evaluator& evaluator, std::int64_t runs) {
  using namespace std::chrono_literals;
  const auto repeat = [&](std::int64_t least, std::int64_t most, auto budget) {
    const auto deadline = std::chrono::steady_clock::now() + budget;
    std::vector<double> times;
    while (std::ssize(times) < least ||
           (std::ssize(times) < most && std::chrono::steady_clock::now() < deadline)) {
      evaluator.invalidate();
      evaluator.run();
      times.push_back(evaluator.statistics().run_ms);
    }
    return times;
  };
  repeat(1, 50, 100ms);  // touches the pages and raises the clocks
  auto times = runs ? repeat(runs, runs, 0s) : repeat(5, 200, 1s);
  std::ranges::sort(times);
  return times;
}

Report measure(const Program& program, const Engine& engine, std::int64_t runs) {
  auto evaluator = engine.prepare(program);
  const auto times = time_runs(evaluator, runs);
  const double median = (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
  const auto& statistics = evaluator.statistics();
  // A copy reads and writes each of its bytes.
  const double copy = engine.copy_ms(std::max<std::size_t>(statistics.bytes_moved / 2, 1));
  const auto result = program.variable();

  Report report;
  report.add("backend", engine.device() == Device::cuda ? "cuda" : "cpu");
  report.add("device", engine.device_name());
  report.add("shape", result.shape);
  report.add("dtype", std::string(name_of(result.dtype)));
  report.add("kernels", statistics.kernels);
  report.add("compiled", statistics.compiled, "(kernels that were in no cache)");
  report.add("compile_ms", statistics.compile_ms);
  report.add("runs", std::ssize(times));
  report.add("median_ms", median);
  report.add("min_ms", times.front());
  report.add("max_ms", times.back());
  report.add("bytes_moved", statistics.bytes_moved, "(each kernel's inputs and outputs, once)");
  report.add("gb_per_s", static_cast<double>(statistics.bytes_moved) / median / 1e6);
  report.add("copy_ms", copy, "for a plain copy that moves as many bytes");
  report.add("times_copy", median / copy);
  report.add("bandwidth_share", copy / median, "of the copy's memory bandwidth");
  return report;
}

}  // namespace

Action bench_command(Flags& flags) {
  struct Settings {
    std::int64_t runs = 0;
    bool json = false;
  };
  const auto settings = std::make_shared<Settings>();
  auto& source = flags.source();
  flags.option("--runs", "N", "How many runs to time; by default 5 to 200, in about a second",
               [=](const std::string& text) { settings->runs = to_integer(text, 1, 1'000'000); });
  flags.flag("--json", "Print one JSON object", settings->json);
  return [settings, &source] {
    const auto [program, engine] = source.program_and_engine();
    measure(program, engine, settings->runs).print(settings->json);
    return 0;
  };
}

}  // namespace texelscope::cli
