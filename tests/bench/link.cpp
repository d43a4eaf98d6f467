// Times a GPU frame from another process's `show` to the viewer's finished frame, off screen.
//
//     link_bench
//
// The frame is 3840x2160 RGBA float32, and the window 1600x900. It prints JSON.
#include <cuda_runtime_api.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/wait.h>

#include <algorithm>

#include "app/link/connection.h"
#include "app/ui/offscreen.h"
#include "link/show.h"

namespace texelscope {
namespace {

using Clock = std::chrono::steady_clock;  // the same in every process

constexpr std::int64_t width = 3840, height = 2160;
constexpr std::size_t frame_bytes = width * height * 4 * sizeof(float);

enum class Way : char { on_the_gpu, through_the_host };

struct Call {
  Clock::time_point start, end;
};

double milliseconds(Clock::duration time) {
  return std::chrono::duration<double, std::milli>(time).count();
}

void run_sender(link::Connection bench) {
  void* frame = nullptr;
  if (cudaMalloc(&frame, frame_bytes) != cudaSuccess) throw Error("this needs a GPU");
  for (int n = 0; bench.has_more(); ++n) {
    const auto way = bench.read<Way>();
    cudaMemset(frame, 0x30 + n % 16, frame_bytes);
    cudaDeviceSynchronize();
    Call call{Clock::now()};
    Tensor copy;  // new memory each time, as `tensor.cpu()` gives
    if (way == Way::through_the_host) {
      copy = Tensor({height, width, 4}, "", DType::float32);
      cudaMemcpy(copy.data(), frame, frame_bytes, cudaMemcpyDeviceToHost);
    }
    show("frame", copy.size() ? copy.data<float>() : static_cast<float*>(frame),
         {height, width, 4});
    call.end = Clock::now();
    bench.write(&call, sizeof call);
  }
}

std::string row(std::string_view name, std::vector<double> times) {
  std::ranges::sort(times);
  return fmt::format(R"(  "{}": {{"median_ms": {:.3f}, "p95_ms": {:.3f}, "runs": {}}})", name,
                     times[times.size() / 2], times[times.size() * 95 / 100], times.size());
}

class Bench {
 public:
  explicit Bench(link::Connection sender)
      : sender_(std::move(sender)), viewer_(gpu_, options_, {1600, 900}) {}

  void measure(std::string_view name, Way way, link::Route route, int runs) {
    for (int i = 0; i < 4; ++i) show_one(way);  // until each side has its buffers and kernels
    const int prepared = session().result().prepared;
    std::vector<double> calls, frames;
    for (int i = 0; i < runs; ++i) {
      const auto [call, frame] = show_one(way);
      calls.push_back(call);
      frames.push_back(frame);
    }
    if (session().inputs().live().find("frame")->route != route)
      throw Error(fmt::format("{} took another route", name));
    if (session().result().prepared != prepared) throw Error("a frame needed a new plan");
    rows.push_back(row(fmt::format("{}_sender", name), calls));
    rows.push_back(row(fmt::format("{}_to_finished_frame", name), frames));
  }

  std::vector<std::string> rows;

 private:
  document::Session& session() { return viewer_.workbench().session(); }

  std::uint64_t serial_on_screen() {
    const document::Result& result = session().result();
    const link::Frame* frame = session().inputs().live().find("frame");
    const bool shown = frame && result.recipe &&
                       result.recipe->program.inputs()[0].asset.tensor.storage() ==
                           frame->array.asset.tensor.storage();
    return shown ? frame->about.serial : 0;
  }

  std::pair<double, double> show_one(Way way) {
    viewer_.settle();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    sender_.write(&way, sizeof way);
    const auto call = sender_.read<Call>();
    ++shown_;
    do {
      if (Clock::now() - call.start > std::chrono::seconds(30)) throw Error("no frame came");
      viewer_.wait();
      viewer_.frame();
    } while (serial_on_screen() != shown_);
    return {milliseconds(call.end - call.start), milliseconds(Clock::now() - call.start)};
  }

  link::Connection sender_;
  ui::ViewerOptions options_{.text = "live(\"frame\")", .link = link::Options{}};
  rendering::Gpu gpu_{ui::gpu_options(options_)};
  ui::Offscreen viewer_;
  std::uint64_t shown_ = 0;
};

}  // namespace
}  // namespace texelscope

int main() try {
  using namespace texelscope;
  const auto path = std::filesystem::temp_directory_path() / fmt::format("link_bench.{}", getpid());
  setenv("TEXELSCOPE_SOCKET", path.c_str(), 1);
  int ends[2];
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  const bool is_sender = fork() == 0;  // before either starts CUDA
  close(ends[is_sender]);
  link::Connection other(ends[!is_sender]);
  if (is_sender) {
    run_sender(std::move(other));
    return 0;
  }
  rendering::add_environment_drivers();
  Bench bench(std::move(other));
  bench.measure("gpu", Way::on_the_gpu, link::Route::gpu_memory, 200);
  bench.measure("host", Way::through_the_host, link::Route::host_memory, 20);
  fmt::println("{{\n{}\n}}", fmt::join(bench.rows, ",\n"));
  shutdown(ends[1], SHUT_RDWR);
  wait(nullptr);
  return 0;
} catch (const std::exception& error) {
  fmt::println(stderr, "error: {}", error.what());
  return 1;
}
