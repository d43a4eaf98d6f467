// What each file of a batch was made from, so that `--resume` keeps only those that are current.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "app/cli/jobs.h"

namespace texelscope::cli {

/// A file or a glob that a job loaded, and a hash of its bytes.
struct Ingredient {
  std::filesystem::path path;
  std::string digest;
};

/// Call it before loading, so that a file which changes in between counts as changed.
Ingredient read_ingredient(const std::filesystem::path& path);

/// The records of one batch. Each goes with its output, as an extended attribute or, where the file
/// system has none, in a hidden file beside it.
class Records {
 public:
  Records(const std::string& script, const ScriptOptions& options, BackendKind backend);

  /// Once the job's files are written. Safe to call from any thread.
  void write(const Job& job, const std::vector<Ingredient>& ingredients) const;
  /// Whether the job's files all exist, and came from this script, these settings and these inputs.
  bool is_current(const Job& job);

 private:
  std::string recipe(const Job& job, const Export& item) const;
  bool is_unchanged(const Ingredient& ingredient);

  std::string common_;
  std::map<std::filesystem::path, std::string> digests_;  // of the files read so far
};

}  // namespace texelscope::cli
