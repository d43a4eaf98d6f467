// The viewer in a browser, as the command line sees it.
#pragma once

#include "app/ui/viewer.h"

namespace texelscope::serve {

/// Listens on loopback at `port`, or at any free one for 0, and prints the URL once it is ready.
/// Returns when the user quits the viewer. Throws Error.
void run_server(const ui::ViewerOptions& options, int port);

}  // namespace texelscope::serve
