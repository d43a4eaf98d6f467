// Statistics and a histogram of a plane, computed where its memory is.
#pragma once

#include <memory>
#include <stop_token>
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

/// Keeps its kernels and scratch memory between calls. Use it from one thread at a time.
class Summariser {
 public:
  Summariser();
  ~Summariser();

  /// Throws DeviceError or Cancelled.
  Summary operator()(const display::Plane& plane, const std::stop_token& stop = {});

 private:
  class OnDevice;
  std::unique_ptr<OnDevice> device_;
};

}  // namespace texelscope::document
