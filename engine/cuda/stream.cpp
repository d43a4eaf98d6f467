// Queuing work, and timing it.
#include "engine/cuda/stream.h"

namespace texelscope::cuda {

Owned<CUstream> make_stream() {
  CUstream stream = nullptr;
  check(driver().cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING), "making a stream");
  return {stream, driver().cuStreamDestroy};
}

Owned<CUevent> make_event(unsigned flags) {
  CUevent event = nullptr;
  check(driver().cuEventCreate(&event, flags), "making an event");
  return {event, driver().cuEventDestroy};
}

void launch(CUfunction kernel, Extent grid, Extent block, void** arguments, CUstream stream) {
  check(driver().cuLaunchKernel(kernel, grid.x, grid.y, grid.z, block.x, block.y, block.z, 0,
                                stream, arguments, nullptr),
        "launching a kernel");
}

void TimedStream::start() const {
  check(driver().cuEventRecord(start_.get(), get()), "starting a run");
}

double TimedStream::finish() const {
  check(driver().cuEventRecord(end_.get(), get()), "running a kernel");
  check(driver().cuEventSynchronize(end_.get()), "running a kernel");
  float milliseconds = 0;
  check(driver().cuEventElapsedTime(&milliseconds, start_.get(), end_.get()), "timing a run");
  return milliseconds;
}

}  // namespace texelscope::cuda
