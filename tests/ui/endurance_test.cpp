// Long runs: every frame whole, nothing leaked, and no input that breaks the viewer.
#include <fmt/format.h>
#include <malloc.h>

#include <random>

#include "engine/cuda/driver.h"
#include "tests/render/validated_gpu.h"
#include "tests/support/gpu.h"
#include "tests/ui/user.h"

namespace texelscope::test {
namespace {

namespace fs = std::filesystem;

Size size_between(std::mt19937& random, Size low, Size high) {
  return {std::uniform_int_distribution(low.width, high.width)(random),
          std::uniform_int_distribution(low.height, high.height)(random)};
}

std::string stamped_script(Size size, int k) {
  return fmt::format(
      "size({}, {})\nk = param({}, 0, 9999)\n"
      "out = vec(x + k, y + 3 * k, 7 * k) % 256 / 255",
      size.width, size.height, k);
}

/// Every pixel on the screen, and every exact value, must be of the one script that the viewer
/// says it is showing. Returns that script's k.
int check_frame(User& user) {
  const document::Result& result = user.session().result();
  const int k = static_cast<int>(result.recipe->arguments.params[0][0]);
  const auto width = static_cast<int>(result.main->width),
             height = static_cast<int>(result.main->height);
  const Tensor frame = user.viewer.pixels();
  const Tensor values = result.main->picture->values({0, 0, width, height});
  const ImVec2 corner = user.find("Picture", {0, 0});
  const std::int64_t stride = frame.strides()[0];
  const auto* row = frame.data<std::uint8_t>() + static_cast<int>(corner.y) * stride +
                    static_cast<int>(corner.x) * 4;
  const float* value = values.data<float>();
  int wrong = 0;
  for (int y = 0; y < height; ++y, row += stride) {
    for (int x = 0; x < width; ++x) {
      const int levels[] = {(x + k) % 256, (y + 3 * k) % 256, 7 * k % 256};
      for (int c = 0; c < 3; ++c, ++value) {
        wrong += row[4 * x + c] != levels[c] || *value != static_cast<float>(levels[c]) / 255;
      }
    }
  }
  EXPECT_EQ(wrong, 0) << "at k = " << k;
  return k;
}

struct Usage {
  std::ptrdiff_t descriptors = std::distance(fs::directory_iterator("/proc/self/fd"), {});
  std::ptrdiff_t host = 0, device = 0;

  Usage() {
    const struct mallinfo heap = mallinfo();
    host = static_cast<std::ptrdiff_t>(heap.uordblks) + heap.hblkhd;
    if (!why_no_gpu().empty()) return;
    const cuda::UsingDevice in_use(
        rendering::nearest_device(validated_gpu().info(), cuda::list_devices()));
    std::size_t free = 0, total = 0;
    cuda::check(cuda::driver().cuMemGetInfo(&free, &total), "measuring memory");
    device = static_cast<std::ptrdiff_t>(total - free);
  }
};

void run_frames(int count, bool shared) {
  constexpr Size first_size{300, 200};
  User user({.text = stamped_script(first_size, 0),
             .backend = shared ? BackendKind::cuda : BackendKind::cpu});
  user.click("1:1");
  std::mt19937 random(1);
  int k = 0, last_seen = 0;
  const auto run = [&](int frames) {
    Size size = first_size;
    for (int frame = 0; frame < frames && !testing::Test::HasFailure(); ++frame) {
      if (frame % 7 == 6) size = size_between(random, {100, 80}, {400, 280});
      if (frame % 23 == 22) user.viewer.resize(size_between(random, {1280, 720}, {1580, 870}));
      user.session().document().edit(stamped_script(size, ++k), "one step");
      // Most frames race the evaluation; some wait, and must then show the newest.
      const bool waits = frame % 10 == 9;
      waits ? user.viewer.settle() : user.viewer.frame();
      user.view().centre = glm::dvec2(200, 140);
      const int seen = check_frame(user);
      EXPECT_GE(seen, waits ? k : last_seen);
      last_seen = seen;
      EXPECT_EQ(user.session().result().main->picture->why_staged.empty(), shared);
    }
  };
  const auto usage_at_rest = [&] {
    user.viewer.resize({1280, 720});
    for (int i = 0; i < 12; ++i) {
      user.session().document().edit(stamped_script(first_size, ++k), "one step");
      user.viewer.settle();
    }
    return Usage();
  };
  user.view().centre = glm::dvec2(200, 140);
  run(count / 5);
  const Usage before = usage_at_rest();
  run(count);
  const Usage after = usage_at_rest();
  fmt::println("after {} frames: {:+} descriptors, {:+} host bytes, {:+} device bytes", count,
               after.descriptors - before.descriptors, after.host - before.host,
               after.device - before.device);
  EXPECT_LE(after.descriptors, before.descriptors);
  // The slack is a few pictures' worth, as the pool may hold two or three at rest.
  EXPECT_LE(after.host, before.host + (6 << 20));
  EXPECT_LE(after.device, before.device + (8 << 20));
}

TEST(Frames, AreNeverStaleOrTornAndLeakNothingThroughExternalMemory) {
  REQUIRE_GPU();
  run_frames(setting("TEXELSCOPE_FRAMES", 1000), true);
}

TEST(Frames, AreNeverStaleOrTornAndLeakNothingThroughAStagingCopy) {
  run_frames(setting("TEXELSCOPE_FRAMES", 50), false);
}

/// While it lives, file dialogs start in, and cannot leave, a folder of the test's own.
class InFolder {
 public:
  explicit InFolder(const fs::path& folder) { fs::current_path(folder); }
  InFolder(const InFolder&) = delete;
  InFolder& operator=(const InFolder&) = delete;
  ~InFolder() { fs::current_path(before_); }

 private:
  fs::path before_ = fs::current_path();
};

TEST(RandomInput, BreaksNothing) {
  const Scratch scratch;
  const InFolder here(scratch.path());
  const auto image =
      make_file(scratch / "a.png", "size(24, 16)\nuint8(vec(x * 9, y * 9, 99, 200))");
  const char* everything =
      "t = load('a.png', address='border')\nk = param(1, -3, 3)\nc = param((1, 0.5, 0), 0, 1)\n"
      "m = mean(t * k)\nout = sample(t, x * k + time, y).rgb * c";
  const char* scripts[] = {everything, "size(30, 20)\nout = log(x - 9) / (y - 4)",
                           "out = arange(120).reshape(2, 3, 4, 5)",
                           "k = param(2, 0, 5)\nout = linspace(0, 9, 99) ** k",
                           "out = zeros((9, 9, 7), 'float16')"};
  const char* words[] = {"x", " + ", "(", ")", "sam", "0.5", "θ", "'", "# ", "k", "[0]", ":", ", "};
  const ImGuiKeyChord keys[] = {ImGuiKey_Enter,
                                ImGuiKey_Backspace,
                                ImGuiKey_Delete,
                                ImGuiKey_Tab,
                                ImGuiKey_Escape,
                                ImGuiKey_Escape,
                                ImGuiKey_UpArrow,
                                ImGuiKey_DownArrow,
                                shift | ImGuiKey_LeftArrow,
                                ctrl | ImGuiKey_RightArrow,
                                ImGuiKey_Home,
                                ImGuiKey_PageDown,
                                ImGuiKey_F,
                                ImGuiKey_1,
                                ImGuiKey_G,
                                ImGuiKey_A,
                                ImGuiKey_Space,
                                ImGuiKey_F1,
                                ctrl | ImGuiKey_Z,
                                ctrl | ImGuiKey_Z,
                                ctrl | ImGuiKey_Y,
                                ctrl | ImGuiKey_A,
                                ctrl | ImGuiKey_X,
                                ctrl | ImGuiKey_V,
                                ctrl | ImGuiKey_P,
                                ctrl | ImGuiKey_S,
                                ctrl | ImGuiKey_E,
                                ctrl | ImGuiKey_O,
                                ctrl | ImGuiKey_Space,
                                ctrl | ImGuiKey_Slash};

  User user({.text = scripts[0], .script = {.folder = scratch.path()}}, scratch / ".state",
            {800, 500});
  std::mt19937 random(setting("TEXELSCOPE_SEED", 1));
  const auto any = [&](const auto& list) { return list[random() % std::size(list)]; };
  const auto fraction = [&] { return static_cast<float>(random() % 1000) / 1000; };
  ImGuiIO& io = ImGui::GetIO();
  const auto somewhere = [&] {
    const ui::Landmark mark = any(ui::Interface::current().landmarks);
    return random() % 4 ? mark.min + (mark.max - mark.min) * ImVec2(fraction(), fraction())
                        : io.DisplaySize * ImVec2(fraction(), fraction());
  };
  // The one button that would lead to files that are not the test's.
  const auto leaves_folder = [&](ImVec2 at) {
    return user.screen().contains("|↑ Up|") && at.y < user.find("↑ Up", {1, 1}).y + 2;
  };

  for (int step = 0, steps = setting("TEXELSCOPE_STEPS", 250); step < steps && !HasFailure();
       ++step) {
    const unsigned kind = random() % 100;
    if (kind < 55) {
      const ImVec2 from = somewhere(), to = kind < 43 ? from : somewhere();
      user.pull(from, false);
      if (leaves_folder(from)) continue;
      user.pull(from);
      user.pull(to, false);
      user.viewer.frame();
    } else if (kind < 75) {
      const ImGuiKeyChord chord = any(keys);
      for (const bool down : {true, false}) {
        io.AddKeyEvent(ImGuiMod_Ctrl, down && (chord & ctrl));
        io.AddKeyEvent(ImGuiMod_Shift, down && (chord & shift));
        io.AddKeyEvent(static_cast<ImGuiKey>(chord & ~ImGuiMod_Mask_), down);
        down ? user.viewer.update() : user.viewer.frame();
      }
    } else {
      if (kind < 84) {
        io.AddInputCharactersUTF8(any(words));
      } else if (kind < 93) {
        io.AddMouseWheelEvent(0, 16 * fraction() - 6);
      } else if (kind < 95) {
        user.viewer.resize(size_between(random, {200, 150}, {1000, 600}));
      } else if (kind < 96) {
        user.viewer.workbench().drop({image});
      } else {
        user.session().document().edit(any(scripts));
      }
      user.viewer.frame();
    }
  }

  user.viewer.resize({1280, 720});
  user.viewer.workbench().context().playing = false;
  user.viewer.workbench().context().magnification = 1;
  user.session().open(document::Document("out = 6 * 7"));
  user.session().wishes.backend = BackendKind::automatic;
  user.viewer.settle();
  EXPECT_THAT(user.screen(), Shows("42"));
}

}  // namespace
}  // namespace texelscope::test
