// Streams, events and launches, on the device in use. All throw DeviceError.
#pragma once

#include "engine/cuda/driver.h"

namespace texelscope::cuda {

/// It does not wait for the default stream.
Owned<CUstream> make_stream();
Owned<CUevent> make_event(unsigned flags = CU_EVENT_DISABLE_TIMING);

struct Extent {
  unsigned x = 1, y = 1, z = 1;
};

/// `arguments` holds the address of each.
void launch(CUfunction kernel, Extent grid, Extent block, void** arguments, CUstream stream);

/// A stream of its own, and the events that time work on it.
class TimedStream {
 public:
  CUstream get() const { return stream_.get(); }
  void start() const;
  /// Waits for the work since start(), and returns its milliseconds.
  double finish() const;

 private:
  Owned<CUstream> stream_ = make_stream();
  Owned<CUevent> start_ = make_event(CU_EVENT_DEFAULT);
  Owned<CUevent> end_ = make_event(CU_EVENT_DEFAULT);
};

}  // namespace texelscope::cuda
