// What a batch is made of: one job for each file of a glob and each value of a range.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "app/cli/exports.h"

namespace texelscope::cli {

using Inputs = decltype(ScriptOptions::inputs);
using NamedValues = decltype(ScriptOptions::settings);

/// `--range NAME=START:STOP[:STEP]`, which leaves out STOP.
struct Sweep {
  std::string name;
  double start = 0;
  double step = 1;
  std::int64_t count = 1;
  bool whole = false;  // written with integers alone

  double value(std::int64_t i) const;
};

/// Throws UsageError.
Sweep to_sweep(const std::string& text);

struct Job {
  std::string label;  // its files and values, for messages
  Inputs inputs;
  NamedValues values;
  std::vector<Export> exports;
};

/// Whether the call asks for a batch. Otherwise a glob is one stack, and braces are only letters.
bool is_batch(const Inputs& inputs, std::span<const Sweep> sweeps, std::span<const Export> exports);

/// Globs advance together, and each file takes every value. A job is made when it is asked for, so
/// a shard pays only for its own.
class Jobs {
 public:
  /// Throws UsageError, or Error for a glob with no match.
  Jobs(const Inputs& inputs, std::vector<Sweep> sweeps, std::vector<Export> exports,
       ExportSettings settings);

  std::int64_t size() const { return std::ssize(sets_) * choices_; }
  /// Throws UsageError for a path that cannot be filled in or has no format.
  Job operator[](std::int64_t index) const;
  /// The jobs that differ from this one by one step of one range.
  std::vector<std::int64_t> neighbours(std::int64_t index) const;
  /// How many jobs in a row have the same files.
  std::int64_t jobs_per_file() const { return choices_; }

 private:
  struct Files {
    Inputs inputs;
    std::filesystem::path lead;  // the one that names them
  };
  void expand_globs(const Inputs& inputs);

  std::vector<Files> sets_;
  std::vector<Sweep> sweeps_;
  std::vector<Export> exports_;
  ExportSettings settings_;
  std::int64_t choices_ = 1;  // of the sweeps' values, which count with the last sweep fastest
};

}  // namespace texelscope::cli
