// From CUDA C++ to loaded modules, through the caches, at once or in the background.
#pragma once

#include <future>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "engine/cuda/device.h"
#include "engine/cuda/kernel_cache.h"
#include "engine/cuda/module.h"

namespace texelscope::cuda {

/// Safe to use from several threads at once. Destroying it cancels its background work.
class Modules {
 public:
  explicit Modules(DeviceInfo device) : device_(std::move(device)) {}
  ~Modules();

  using Texts = std::set<std::string>;
  struct Loaded {
    std::map<std::string, Module> modules;  // by text
    int compiled = 0;                       // how many of them no cache held
    double milliseconds = 0;
  };
  struct Pending {
    std::stop_source stop;
    std::shared_future<Loaded> result;

    bool ready(std::chrono::milliseconds patience = {}) const {
      return result.wait_for(patience) == std::future_status::ready;
    }
  };

  /// Only if a cache holds it.
  std::optional<Module> find(const std::string& text);
  /// Throws Error or Cancelled.
  Loaded load(const Texts& texts, const std::stop_token& stop);
  Pending load_later(Texts texts);
  /// Loads it in the background, unless it is loaded or on its way, and gives up on the one before.
  void preload(const std::string& text);

 private:
  struct Kept {
    Module module;
    std::uint64_t last_use;
  };

  std::optional<Module> recall(const std::string& text);
  Module remember(const std::string& text, const std::string& cubin);

  DeviceInfo device_;
  KernelCache cache_;
  std::recursive_mutex mutex_;
  std::map<std::string, Kept> kept_;  // by text
  std::uint64_t clock_ = 0;
  std::string preloading_;
  std::stop_source preload_stop_;
  std::list<Pending> pending_;
};

}  // namespace texelscope::cuda
