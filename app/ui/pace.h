// How long the viewer may sleep between frames, so that an idle one draws nothing.
#pragma once

#include "app/ui/workbench.h"

namespace texelscope::ui {

class Pace {
 public:
  /// After a frame: the seconds until the next is due, if no news comes first. It may be infinite.
  /// `hidden` says that nobody can see the frames.
  double pause(const Workbench& workbench, bool hidden = false);
  /// Input has come, or background work has something to show.
  void hear_news() { quiet_ = 0; }

 private:
  std::size_t quiet_ = 0;  // frames since anything happened
};

}  // namespace texelscope::ui
