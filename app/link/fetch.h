// Live arrays for a command, which asks the running viewer for them.
#pragma once

#include "engine/core/script.h"

namespace texelscope::link {

/// It fetches each name once, so that a whole command sees one frame. Any thread may call it.
/// `socket` is by default where senders look.
LiveSource from_viewer(std::string socket = {});

}  // namespace texelscope::link
