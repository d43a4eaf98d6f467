// Threads and shared libraries, with nothing to link.
#pragma once

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>

namespace texelscope::link::detail {

#if defined(__GLIBC__) && __GLIBC__ == 2 && __GLIBC_MINOR__ < 34 && !defined(__CUDACC__)
// This glibc keeps them in libraries of their own. Weak references link without those, and are
// null if the program runs without them too.
static decltype(::dlopen) weak_dlopen __attribute__((weakref("dlopen")));
static decltype(::dlsym) weak_dlsym __attribute__((weakref("dlsym")));
static decltype(::pthread_create) weak_pthread_create __attribute__((weakref("pthread_create")));
inline auto dlopen_function() { return &weak_dlopen; }
inline auto dlsym_function() { return &weak_dlsym; }
inline auto pthread_create_function() { return &weak_pthread_create; }
#else
inline auto dlopen_function() { return &::dlopen; }
inline auto dlsym_function() { return &::dlsym; }
inline auto pthread_create_function() { return &::pthread_create; }
#endif

/// Null unless the program has already loaded it.
inline void* loaded_library(const char* name) {
  const auto open = dlopen_function();
  return open ? open(name, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
}

/// The thread is detached, and takes none of the program's signals.
inline bool start_thread(void* (*run)(void*), void* argument) {
  const auto create = pthread_create_function();
  if (!create) return false;
  pthread_attr_t detached;
  ::pthread_attr_init(&detached);
  ::pthread_attr_setdetachstate(&detached, PTHREAD_CREATE_DETACHED);
  sigset_t all, before;
  ::sigfillset(&all);
  ::sigprocmask(SIG_SETMASK, &all, &before);
  pthread_t thread;
  const bool started = create(&thread, &detached, run, argument) == 0;
  ::sigprocmask(SIG_SETMASK, &before, nullptr);
  ::pthread_attr_destroy(&detached);
  return started;
}

}  // namespace texelscope::link::detail
