// Lines for ImPlot.
#pragma once

#include <span>
#include <string>

#include "app/ui/theme.h"
#include "kernels/plane.h"

namespace texelscope::ui {

/// Leaves gaps for values that are not finite.
void plot_line(const char* name, std::span<const double> xs, std::vector<double> ys, ImU32 colour);

/// Each channel of a host plane that is one pixel wide or high. A long one is thinned to the lowest
/// and highest values of short runs, so that no spike is lost.
void plot_channels(const display::Plane& plane, long long first, long long count);

}  // namespace texelscope::ui
