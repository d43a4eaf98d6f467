// The off-screen viewer, worked by a page's messages as a window's is by its events.
#pragma once

#include "app/serve/messages.h"
#include "app/ui/offscreen.h"

namespace texelscope::serve {

class Remote {
 public:
  /// `viewer` outlives it.
  explicit Remote(ui::Offscreen& viewer);

  void act(const Resize& resize);
  void act(const Pointer& pointer);
  void act(const Stroke& stroke);
  void act(const Typed& typed);
  void act(const Pasted& pasted);
  /// Lets go of whatever a page that has gone was holding.
  void release();

  /// Lays out frames until every event has had its effect; one at least.
  void update();
  /// What the user has copied since the last call.
  std::optional<std::string> take_copied() { return std::exchange(copied_, {}); }

 private:
  void hold(ImGuiKeyChord modifiers);

  ui::Offscreen& viewer_;
  ImGuiIO& io_ = ImGui::GetIO();
  std::chrono::steady_clock::time_point updated_ = std::chrono::steady_clock::now();
  int buttons_ = 0;
  std::string pasted_;
  std::optional<std::string> copied_;
};

}  // namespace texelscope::serve
