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
  std::vector<double> values;
  bool whole = false;  // written with integers alone
};

/// Throws UsageError.
Sweep to_sweep(const std::string& text);

struct Job {
  std::int64_t index = 0;  // in the whole batch
  std::string label;       // its files and values, for messages
  Inputs inputs;
  NamedValues values;
  std::vector<Export> exports;
};

/// Whether the call asks for a batch. Otherwise a glob is one stack, and braces are only letters.
bool is_batch(const Inputs& inputs, std::span<const Sweep> sweeps, std::span<const Export> exports);

/// Globs advance together, and each file takes every value. Throws UsageError if two jobs would
/// write one file or one would overwrite an input, and Error for a glob with no match.
std::vector<Job> plan_jobs(const Inputs& inputs, std::span<const Sweep> sweeps,
                           std::span<const Export> exports);

}  // namespace texelscope::cli
