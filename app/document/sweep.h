// A scalar and its derivative, over the range of one param.
#pragma once

#include "app/document/jobs.h"
#include "app/document/request.h"

namespace texelscope::document {

struct Sweep {
  std::vector<double> params, values;
  std::vector<double> slopes;  // empty for a value that has no derivative
};

/// Throws Error or Cancelled.
Sweep sweep(const Engine& engine, const Recipe& recipe, int param, int steps, Job& job);

}  // namespace texelscope::document
