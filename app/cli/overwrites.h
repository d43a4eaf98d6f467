// Keeping a command's outputs off its inputs, and off each other. Each check throws UsageError.
#pragma once

#include <map>
#include <span>

#include "app/cli/jobs.h"
#include "app/cli/source.h"
#include "engine/core/file_set.h"

namespace texelscope::cli {

/// That `output` is neither the script nor a file that the program loaded.
void check_output(const Source& source, const Program& program, const std::string& output);

/// The same for each export, and that no two name one file. A file that `-o` spells just as `-i`
/// does is meant to be updated in place, and passes.
void check_exports(const Source& source, const Program& program, std::span<const Export> exports);

/// The files that some jobs of a batch will write.
class BatchOutputs {
 public:
  /// Checks the `chosen` jobs against each other, the script and all `-i` files. Other shards' jobs
  /// are checked where they are likeliest to collide, since all of them could be a million.
  BatchOutputs(const Source& source, const Jobs& jobs, std::span<const std::int64_t> chosen);

  /// That none is among the files that a job loads, which only its script can tell.
  void check_loaded(const Program& program) const;

 private:
  void add(std::int64_t index);
  void check_input(const std::filesystem::path& file) const;

  const Jobs& jobs_;
  std::map<FileId, std::pair<std::int64_t, std::size_t>> writers_;  // a job, and one of its exports
};

}  // namespace texelscope::cli
