// The viewer with no display: for screenshots, browsers, tests and benchmarks.
#pragma once

#include <condition_variable>
#include <mutex>

#include "app/ui/workbench.h"

namespace texelscope::ui {

/// Input goes in through ImGui::GetIO(), as a window's would.
class Offscreen {
 public:
  /// `setup.wake` may be empty.
  Offscreen(const rendering::Gpu& gpu, const ViewerOptions& options, Size window,
            WorkbenchOptions setup = {});

  /// From 2160 pixels high, it is drawn as on a HiDPI display.
  void resize(Size window);
  void resize(Size window, float scale);
  /// A frame, and one that is laid out but not drawn.
  void frame();
  void update();
  /// Returns when background work has something for the next frame, or after `limit`.
  void wait(std::chrono::milliseconds limit = std::chrono::milliseconds(100));
  /// Updates until nothing is left to do, then draws.
  void settle();
  /// The last frame: (H, W, 4) uint8.
  Tensor pixels() { return workbench_.context().renderer.pixels(); }
  /// The same, as an image file.
  void save(const std::filesystem::path& path);
  Workbench& workbench() { return workbench_; }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool woken_ = false;
  float scale_ = 1;
  Interface interface_;
  Workbench workbench_;
};

}  // namespace texelscope::ui
