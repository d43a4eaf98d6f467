// Scripts that people write fit any stack. One that nests very deeply gets a stack of its own.
#include "engine/language/stack.h"

#include <sanitizer/common_interface_defs.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <exception>
#include <memory>
#include <new>

// Null unless AddressSanitizer is in the process. It must be told which stack is in use.
#pragma weak __sanitizer_start_switch_fiber
#pragma weak __sanitizer_finish_switch_fiber

namespace texelscope::language {
namespace {

constexpr int levels_on_any_stack = 32;
// Address space only: pages are given as they are touched.
constexpr std::size_t own_stack_bytes = std::size_t{256} << 20;
constexpr std::size_t guard_bytes = std::size_t{64} << 10;

struct OutOfRoom {};

struct DeepJob {
  const std::function<void(Room)>& work;
  std::exception_ptr failure = nullptr;
};

// Exceptions cannot cross from one stack to another.
void run_deep_job(DeepJob* job) {
  const void* callers_stack = nullptr;
  std::size_t bytes = 0;
  if (__sanitizer_finish_switch_fiber)
    __sanitizer_finish_switch_fiber(nullptr, &callers_stack, &bytes);
  try {
    job->work({});
  } catch (...) {
    job->failure = std::current_exception();
  }
  if (__sanitizer_start_switch_fiber) __sanitizer_start_switch_fiber(nullptr, callers_stack, bytes);
}

void run_on_own_stack(const std::function<void(Room)>& work) {
  void* memory = mmap(nullptr, own_stack_bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  const auto unmap = [](void* mapped) { munmap(mapped, own_stack_bytes); };
  const std::unique_ptr<void, decltype(unmap)> owner(memory);
  mprotect(memory, guard_bytes, PROT_NONE);

  DeepJob job{work};
  ucontext_t caller{};
  ucontext_t own{};
  getcontext(&own);
  own.uc_stack = {.ss_sp = memory, .ss_size = own_stack_bytes};
  own.uc_link = &caller;
  // glibc passes a pointer whole, though POSIX promises only an int.
  makecontext(&own, reinterpret_cast<void (*)()>(run_deep_job), 1, &job);
  void* saved = nullptr;
  if (__sanitizer_start_switch_fiber)
    __sanitizer_start_switch_fiber(&saved, memory, own_stack_bytes);
  swapcontext(&caller, &own);
  if (__sanitizer_finish_switch_fiber) __sanitizer_finish_switch_fiber(saved, nullptr, nullptr);
  if (job.failure) std::rethrow_exception(job.failure);
}

bool fits_callers_stack(const std::function<void(Room)>& work) {
  try {
    work({levels_on_any_stack});
    return true;
  } catch (const OutOfRoom&) {
    return false;
  }
}

}  // namespace

void Room::require(int depth) const {
  if (depth > levels) throw OutOfRoom{};
}

void with_room(const std::function<void(Room)>& work) {
  if (!fits_callers_stack(work)) run_on_own_stack(work);
}

}  // namespace texelscope::language
