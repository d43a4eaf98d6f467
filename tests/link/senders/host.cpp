// A C++ program that shows host memory, in the way that its argument names.
#include <sys/wait.h>
#include <texelscope/show.h>

#include <array>
#include <csignal>
#include <iostream>
#include <numeric>

namespace {

struct Colour {
  float x, y, z;
};

template <class T>
std::vector<T> counting(std::size_t count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), T{0});
  return values;
}

bool show_kinds() {
  using texelscope::show;
  const auto floats = counting<float>(120);
  const std::size_t height = 3;
  const std::array<int, 3> volume = {2, 3, 4};
  const bool flags[] = {true, false, true};
  return show("pitched", floats.data(), {height, 2, 3}, 40) &&
         show("grey", counting<std::uint16_t>(24).data(), {3, 5}, 16) &&
         show("volume", counting<std::int64_t>(30).data(), volume, 40, nullptr, "DHW") &&
         show("vectors", reinterpret_cast<const Colour*>(floats.data()), {2, 3}, 48) &&
         show("line", counting<std::int8_t>(5).data(), 5) && show("flags", flags, 3) &&
         show("scalar", &floats[7], {});
}

bool refuses_mistakes() {
  using texelscope::show;
  const float values[4] = {};
  const float* none = nullptr;
  return !show("narrow", values, {2, 2}, 4) && !show("narrow", values, {2, 2}, 4) &&
         !show("null", none, 4) && !show("", values, 4) && !show("negative", values, -1) &&
         !show("layout", values, {2, 2}, 0, nullptr, "HWC") && !show("texture", 1ULL);
}

/// Every element of frame n is n.
void show_frames(const char* name, int count) {
  std::vector<std::int32_t> frame(512 * 512);
  for (int n = 1; n <= count; ++n) {
    std::fill(frame.begin(), frame.end(), n);
    texelscope::show(name, frame.data(), {512, 512});
  }
}

bool show_and_fork() {
  show_frames("parent", 2);
  if (fork() == 0) {
    show_frames("child", 3);
    std::exit(0);
  }
  int status = 1;
  wait(&status);
  show_frames("parent", 4);
  return status == 0;
}

}  // namespace

int main(int /*count*/, char** arguments) {
  const std::string way = arguments[1];
  if (way == "kinds") return !show_kinds();
  if (way == "mistakes") return !refuses_mistakes();
  if (way == "fork") return !show_and_fork();
  if (way == "crash") {
    show_frames("frames", 1);
    std::raise(SIGKILL);
  }
  // For each line, it shows that many frames and answers.
  for (int count = 0; std::cin >> count;) {
    show_frames("frames", count);
    std::cout << "shown\n" << std::flush;
  }
}
