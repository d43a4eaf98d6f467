// What a script reads from outside itself, and news of when that changes.
#pragma once

#include "app/document/watched_files.h"

namespace texelscope::document {

/// Use it from the UI thread. What `supply` hands out may be called from any.
class Inputs {
 public:
  /// `wake` is called, from another thread, when `poll` has news.
  explicit Inputs(std::function<void()> wake) : files_(std::move(wake)) {}

  /// `options`, made to read through this.
  ScriptOptions supply(ScriptOptions options);
  /// Rises whenever an unchanged script might read something else.
  std::uint64_t revision() const { return revision_; }
  void touch() { ++revision_; }

  /// A script's file is watched with its inputs.
  void watch(const std::filesystem::path& script) { files_.watch(script); }
  /// Takes in the changes. Returns whether `script` itself is among them.
  bool poll(const std::filesystem::path& script);

 private:
  WatchedFiles files_;
  std::uint64_t revision_ = 0;
};

}  // namespace texelscope::document
