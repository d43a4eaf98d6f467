// One table of what the user can ask for. The menus, the keys and the help are all made from it.
#pragma once

#include "app/ui/dialogs.h"

namespace texelscope::ui {

/// Into the current window's menu bar.
void draw_menus(Context& context);
void run_shortcuts(Context& context);

}  // namespace texelscope::ui
