// Statistics and a histogram of a plane.
#pragma once

#include <vector>

#include "kernels/plane.h"

namespace texelscope::document {

struct Summary {
  struct Channel {
    display::Tally tally{};
    display::Spread spread{};

    /// Of the finite values; NaN if there are none.
    double mean() const;
    double deviation() const;
  };
  std::vector<Channel> channels;
  display::Tally all{};  // the bins run from its `low` to its `high`
  long long width = 1;   // for turning a tally's places into pixels

  /// The root mean square of every channel's finite values.
  double rms() const;
};

}  // namespace texelscope::document
