// Times the viewer from an input event to the finished frame that shows its result, off screen.
//
//     live_bench [--backend cpu] [--size WxH] [--window WxH]
//
// The image and the window are both 3840x2160 unless given. It prints JSON, and progress to stderr.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <random>

#include "app/ui/offscreen.h"

namespace texelscope {
namespace {

using Clock = std::chrono::steady_clock;

constexpr const char* swirl =
    R"(img = load("noise.npy", layout="HWC", address="mirror", filter="linear")
twist = param(0.8, -4, 4)
dx = x - width / 2
dy = y - height / 2
a = twist * exp(-(dx**2 + dy**2) / (height / 2)**2)
out = sample(img, width/2 + dx*cos(a) - dy*sin(a), height/2 + dx*sin(a) + dy*cos(a)) * 0.9)";

double since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

double median(std::vector<double> times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

std::string row(std::string_view name, std::vector<double> times, std::string_view more = {}) {
  std::ranges::sort(times);
  fmt::println(stderr, "{}: {:.3f} ms", name, median(times));
  return fmt::format(R"(  "{}": {{"median_ms": {:.3f}, "p95_ms": {:.3f}, "runs": {}{}}})", name,
                     median(times), times[times.size() * 95 / 100], times.size(), more);
}

class Bench {
 public:
  Bench(const rendering::Gpu& gpu, const ui::ViewerOptions& options, Size window)
      : viewer_(gpu, options, window) {
    ui::Interface::current().keep_landmarks = true;
    viewer_.settle();
    check();
  }

  const document::Result& result() { return session().result(); }

  std::string slider() {
    point("twist", 0.5F);
    io_.AddMouseButtonEvent(0, true);
    viewer_.settle();
    return measure("slider", 200, [&](int i) {
      const ImVec2 at = find("twist", 0.3F + static_cast<float>(i % 40) / 100);
      io_.AddMousePosEvent(at.x, at.y);
    });
  }

  /// Each choice is new to this run, so its kernel is ready only if it was compiled ahead.
  std::string menus() {
    io_.AddMouseButtonEvent(0, false);
    std::vector<std::pair<std::string, std::string>> picks;
    for (const char* mode : {"wrap", "clamp", "reflect101"}) picks.emplace_back("Address", mode);
    for (const char* filter : {"nearest", "cubic", "mitchell"})
      picks.emplace_back("Filter", filter);
    return measure("address_or_filter", static_cast<int>(picks.size()), [&](int i) {
      click(picks[i].first);
      point(picks[i].second, 0.5F);
      io_.AddMouseButtonEvent(0, true);
      viewer_.settle();
      io_.AddMouseButtonEvent(0, false);
    });
  }

  std::string undo() {
    io_.AddKeyEvent(ImGuiMod_Ctrl, true);
    std::string text = measure("undo", 6, [&](int) {
      viewer_.settle();
      for (const bool down : {true, false}) io_.AddKeyEvent(ImGuiKey_Z, down);
    });
    io_.AddKeyEvent(ImGuiMod_Ctrl, false);
    return text;
  }

  std::string number() {
    click("Script");
    const std::size_t end = session().document().text().size();
    session().document().set_caret({end, end});
    return measure("number", 12, [&](int i) {
      pause();
      io_.AddInputCharacter('1' + i % 9);
    });
  }

  std::string expression() {
    const char* terms[] = {" + u",       " * v",       " - sin(u * v)",
                           " + sqrt(v)", " / (1 + u)", " + abs(a)"};
    return measure("new_expression", std::size(terms), [&](int i) {
      pause();
      io_.AddInputCharactersUTF8(terms[i]);
    });
  }

  /// Parsing and checking, which every edit pays for.
  std::string check_alone() {
    std::vector<double> times;
    for (int i = 0; i < 50; ++i) {
      const auto start = Clock::now();
      const Program program(session().document().text(), session().script_options());
      times.push_back(since(start));
    }
    return row("check_alone", times);
  }

  /// Frames in which nothing is evaluated: the part of each figure that is only drawing.
  std::string redraw() {
    viewer_.settle();
    std::vector<double> times;
    for (int i = 0; i < 50; ++i) {
      const auto start = Clock::now();
      viewer_.frame();
      times.push_back(since(start));
    }
    return row("redraw_alone", times);
  }

 private:
  document::Session& session() { return viewer_.workbench().session(); }
  /// A typist's.
  void pause() {
    viewer_.frame();
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
  }
  void check() {
    if (result().error) throw Error(*result().error);
  }

  static ImVec2 find(const std::string& name, float across) {
    const auto& all = ui::Interface::current().landmarks;
    const auto mark = std::ranges::find(all.rbegin(), all.rend(), name, &ui::Landmark::name);
    if (mark == all.rend()) throw Error("the viewer shows no " + name);
    return mark->min + (mark->max - mark->min) * ImVec2(across, 0.5F);
  }
  void point(const std::string& name, float across) {
    io_.AddMousePosEvent(find(name, across).x, find(name, across).y);
    viewer_.settle();
  }
  void click(const std::string& name) {
    point(name, 0.5F);
    for (const bool down : {true, false}) io_.AddMouseButtonEvent(0, down);
    viewer_.settle();
  }

  /// `act` ends by queueing the event, and the clock starts then.
  std::string measure(std::string_view name, int runs, const std::function<void(int)>& act) {
    const int compiled = result().compiled, prepared = result().prepared;
    const std::uint64_t allocations = viewer_.workbench().pictures().allocations();
    std::vector<double> times, evaluations, compiles, draws, takeovers;
    int interpreted = 0;
    for (int i = 0; i < runs; ++i) {
      act(i);
      const std::uint64_t revision = session().document().revision();
      const auto start = Clock::now();
      for (bool done = false; !done;) {
        viewer_.update();
        done = session().up_to_date();
        const auto drawing = Clock::now();
        viewer_.workbench().draw();
        done ? draws.push_back(since(drawing)) : viewer_.wait();
      }
      times.push_back(since(start));
      evaluations.push_back(result().run_ms);
      interpreted += result().interpreted;
      while (result().interpreted && !result().error) {
        viewer_.wait();
        viewer_.frame();
      }
      takeovers.push_back(since(start));
      compiles.push_back(result().prepared > prepared ? result().compile_ms : 0);
      check();
      if (session().document().revision() == revision)
        throw Error(fmt::format("{} edited nothing", name));
    }
    return row(
        name, times,
        fmt::format(R"(, "compile_ms": {:.3f}, "draw_ms": {:.3f}, "evaluate_ms": {:.3f}, )"
                    R"("kernels_compiled": {}, "evaluators_made": {}, "pictures_allocated": {}, )"
                    R"("interpreted": {}, "until_compiled_ms": {:.3f})",
                    median(compiles), median(draws), median(evaluations),
                    result().compiled - compiled, result().prepared - prepared,
                    viewer_.workbench().pictures().allocations() - allocations, interpreted,
                    median(takeovers)));
  }

  ui::Offscreen viewer_;
  ImGuiIO& io_ = ImGui::GetIO();
};

/// From a finished result in CUDA memory until Vulkan has drawn from all of its upload.
std::vector<double> hand_over(const rendering::Gpu& gpu, const Tensor& value, bool staged) {
  const ui::Interface interface;
  rendering::Renderer renderer(gpu);
  rendering::PicturePool pool(gpu, staged);
  ImDrawData nothing;
  nothing.DisplaySize = {16, 16};
  nothing.FramebufferScale = {1, 1};
  std::vector<double> times;
  for (int i = 0; i < 40; ++i) {
    const auto start = Clock::now();
    const auto picture = pool.make(document::plane_of(value));
    renderer.draw({.size = {16, 16}, .layers = {{.picture = picture, .clip_max = {16, 16}}}},
                  nothing);
    if (i >= 5) times.push_back(since(start));
    if (picture->why_staged.empty() == staged)
      throw Error("no external memory: " + picture->why_staged);
  }
  return times;
}

void run(const std::vector<std::string>& words, const std::filesystem::path& folder) {
  Size size{3840, 2160}, window = size;
  BackendKind backend = BackendKind::automatic;
  for (std::size_t i = 0; i < words.size(); i += 2) {
    const std::string value = i + 1 < words.size() ? words[i + 1] : "";
    if (words[i] == "--backend" && value == "cpu") {
      backend = BackendKind::cpu;
    } else if ((words[i] == "--size" || words[i] == "--window") && value.contains('x')) {
      (words[i] == "--size" ? size : window) =
          Size{std::stol(value), std::stol(value.substr(value.find('x') + 1))};
    } else {
      throw Error("usage: live_bench [--backend cpu] [--size WxH] [--window WxH]");
    }
  }
  // A cache of its own, so that nothing is left from an earlier run.
  setenv("TEXELSCOPE_CACHE_DIR", (folder / "kernels").c_str(), 1);
  setenv("CUDA_CACHE_DISABLE", "1", 1);
  rendering::add_environment_drivers();
  Tensor noise({size.height, size.width, 4}, "HWC", DType::float32);
  std::generate_n(noise.data<float>(), noise.size(), [random = std::minstd_rand()]() mutable {
    return static_cast<float>(random()) / static_cast<float>(std::minstd_rand::max());
  });
  io::save(noise, folder / "noise.npy");

  const rendering::Gpu gpu;
  std::vector<std::string> rows;
  std::optional<Engine> engine;
  // The viewer does this in the background, the first time that it runs on a machine.
  const auto start = Clock::now();
  Engine(backend, 0, Kernels::interpreted).evaluate(Program("x"));
  const double first_start = since(start);
  {
    Bench bench(gpu, {.text = swirl, .script = {.folder = folder}, .backend = backend}, window);
    engine = bench.result().engine;
    rows = {
        fmt::format(R"(  "device": {:?}, "vulkan": {:?})", engine->device_name(), gpu.info().name),
        fmt::format(R"(  "image": "{}x{}", "window": "{}x{}")", size.width, size.height,
                    window.width, window.height),
        row("start_and_compile_the_interpreter", {first_start}),
        bench.redraw(),
        bench.check_alone(),
        bench.slider(),
        bench.menus(),
        bench.undo(),
        bench.number(),
        bench.expression()};
  }
  if (engine->device() == Device::cuda) {
    const Tensor value = engine->upload(noise);
    const auto shared = hand_over(gpu, value, false), staged = hand_over(gpu, value, true);
    rows.push_back(row("hand_over_staged", staged));
    rows.push_back(
        row("hand_over", shared,
            fmt::format(R"(, "times_faster": {:.1f})", median(staged) / median(shared))));
  }
  fmt::println("{{\n{}\n}}", fmt::join(rows, ",\n"));
}

}  // namespace
}  // namespace texelscope

int main(int count, char** words) {
  std::string folder = std::filesystem::temp_directory_path() / "live_bench-XXXXXX";
  if (!mkdtemp(folder.data())) return 1;
  int status = 0;
  try {
    texelscope::run({words + 1, words + count}, folder);
  } catch (const std::exception& error) {
    fmt::println(stderr, "live_bench: {}", error.what());
    status = 1;
  }
  std::filesystem::remove_all(folder);
  return status;
}
