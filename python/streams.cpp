// Events, for streams and for the host to wait on.
#include "python/streams.h"

#include "engine/cuda/stream.h"

namespace texelscope::python {
namespace {

using cuda::driver;

// A point in a stream.
class Event {
 public:
  Event(int ordinal, std::uintptr_t stream) : ordinal_(ordinal) {
    const cuda::UsingDevice device(ordinal_);
    event_ = cuda::make_event();
    cuda::check(driver().cuEventRecord(event_.get(), as_stream(stream)), "marking a stream");
  }

  void hold_back(std::uintptr_t stream) const {
    const cuda::UsingDevice device(ordinal_);
    cuda::check(driver().cuStreamWaitEvent(as_stream(stream), event_.get(), 0), "ordering streams");
  }

  bool pending() const { return driver().cuEventQuery(event_.get()) == CUDA_ERROR_NOT_READY; }
  void wait() const {
    cuda::check(driver().cuEventSynchronize(event_.get()), "waiting for a stream");
  }

 private:
  int ordinal_;
  cuda::Owned<CUevent> event_;
};

}  // namespace

void order_streams(int ordinal, std::uintptr_t earlier, std::uintptr_t later) {
  // 0 and 1 both name the default stream.
  if (earlier == later || std::max(earlier, later) == 1) return;
  Event(ordinal, earlier).hold_back(later);
}

void bind_streams(nb::module_& module) {
  module.def("order_streams", order_streams);
  nb::class_<Event>(module, "Event")
      .def(nb::init<int, std::uintptr_t>())
      .def("pending", &Event::pending)
      .def("wait", &Event::wait, nb::call_guard<nb::gil_scoped_release>());
}

}  // namespace texelscope::python
