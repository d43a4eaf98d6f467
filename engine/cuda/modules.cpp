// The modules used most recently stay loaded. The rest come from the disk, or the compiler.
#include "engine/cuda/modules.h"
#include "engine/core/threads.h"

#include <algorithm>
#include <utility>

namespace texelscope::cuda {
namespace {

constexpr std::size_t most_modules = 256;

}  // namespace

Modules::~Modules() {
  for (auto& pending : pending_) pending.stop.request_stop();
  for (const auto& pending : pending_) pending.result.wait();
}

std::optional<Module> Modules::recall(const std::string& text) {
  const std::scoped_lock lock(mutex_);
  const auto found = kept_.find(text);
  if (found == kept_.end()) return std::nullopt;
  found->second.last_use = ++clock_;
  return found->second.module;
}

Module Modules::remember(const std::string& text, const std::string& cubin) {
  const UsingDevice device(device_.ordinal);
  const Module module(cubin);
  const std::scoped_lock lock(mutex_);
  kept_.emplace(text, Kept{module, ++clock_});
  if (kept_.size() > most_modules) {
    kept_.erase(std::ranges::min_element(kept_, {},
                                         [](const auto& entry) { return entry.second.last_use; }));
  }
  return module;
}

std::optional<Module> Modules::find(const std::string& text) {
  if (auto module = recall(text)) return module;
  return cache_.find(text, device_.target).transform([&](const std::string& cubin) {
    return remember(text, cubin);
  });
}

Modules::Loaded Modules::load(const Texts& texts, const std::stop_token& stop) {
  const auto start = std::chrono::steady_clock::now();
  Loaded loaded;
  std::vector<std::string> absent;
  for (const std::string& text : texts) {
    if (const auto module = recall(text)) {
      loaded.modules.emplace(text, *module);
    } else {
      absent.push_back(text);
    }
  }
  parallel_for(absent.size(), [&](std::size_t i) {
    const std::string& text = absent[i];
    const auto cached = cache_.get(text, device_.target, stop);
    const Module module = remember(text, cached.cubin);
    const std::scoped_lock lock(mutex_);
    loaded.modules.emplace(text, module);
    loaded.compiled += cached.compiled;
  });
  loaded.milliseconds =
      std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  return loaded;
}

// Keeping each future here lets its other holders go without waiting for the thread.
Modules::Pending Modules::load_later(Texts texts) {
  const std::scoped_lock lock(mutex_);
  pending_.remove_if([](const Pending& pending) { return pending.ready(); });
  const std::stop_source stop;
  auto result =
      std::async(std::launch::async, &Modules::load, this, std::move(texts), stop.get_token());
  return pending_.emplace_back(stop, result.share());
}

void Modules::preload(const std::string& text) {
  const std::scoped_lock lock(mutex_);
  if (text == preloading_ || kept_.contains(text)) return;
  preloading_ = text;
  std::exchange(preload_stop_, load_later({text}).stop).request_stop();
}

}  // namespace texelscope::cuda
