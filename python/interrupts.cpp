// Python's signal handler only leaves a note for the interpreter, so ours goes in front of it.
#include "python/interrupts.h"

#include <nanobind/nanobind.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>

#include "engine/core/diagnostic.h"

namespace texelscope::python {
namespace {

// A signal handler can reach nothing but globals. Only the main thread writes them.
struct Interrupts {
  struct sigaction pythons = {};
  std::stop_source source;
} interrupts;

void on_interrupt(int number) {
  interrupts.pythons.sa_handler(number);
  interrupts.source.request_stop();  // it has no callbacks, so this only sets a flag
}

// Python handles signals on the main thread alone.
class Listening {
 public:
  Listening() {
    thread_local const bool main_thread = syscall(SYS_gettid) == getpid();
    if (!main_thread) return;
    if (interrupts.source.stop_requested()) interrupts.source = {};
    sigaction(SIGINT, nullptr, &interrupts.pythons);
    const auto handler = interrupts.pythons.sa_handler;
    if (handler == SIG_DFL || handler == SIG_IGN || interrupts.pythons.sa_flags & SA_SIGINFO)
      return;
    struct sigaction ours = interrupts.pythons;
    ours.sa_handler = on_interrupt;
    sigaction(SIGINT, &ours, nullptr);
    token = interrupts.source.get_token();
  }
  Listening(const Listening&) = delete;
  Listening& operator=(const Listening&) = delete;
  ~Listening() {
    if (token.stop_possible()) sigaction(SIGINT, &interrupts.pythons, nullptr);
  }

  std::stop_token token;
};

}  // namespace

void run_interruptibly(const std::function<void(const std::stop_token&)>& work) {
  while (true) {
    try {
      const Listening listening;
      const nanobind::gil_scoped_release unlocked;
      return work(listening.token);
    } catch (const Cancelled&) {
      if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
    }
  }
}

}  // namespace texelscope::python
