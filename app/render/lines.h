// Fetching a row or a column of a plane, for its profile.
#pragma once

#include "app/document/planes.h"

namespace texelscope::rendering {

/// Its exact elements on the host, as (1, W, C) or (H, 1, C). Throws DeviceError.
Tensor read_line(const display::Plane& plane, document::Line line);

}  // namespace texelscope::rendering
