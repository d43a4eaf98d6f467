// What the viewer tells the user without being asked.
#pragma once

#include "app/ui/canvas.h"

namespace texelscope::ui {

/// Fills the current window. `waiting` is for how many seconds work has been going on.
void draw_status_bar(Context& context, Canvas& canvas, double waiting);
/// Errors and questions, stacked over the top of the current window.
void draw_banners(Context& context);

}  // namespace texelscope::ui
