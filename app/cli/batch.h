// Running many jobs, with decoding, computing and encoding overlapped.
#pragma once

#include "app/cli/jobs.h"
#include "app/cli/source.h"

namespace texelscope::cli {

struct BatchOptions {
  bool resume = false;  // skip the jobs whose files are all current
  std::int64_t shard = 0;
  std::int64_t shards = 1;
  std::size_t in_flight = 0;  // jobs being decoded, and as many being encoded; 0 to choose
};

/// Reports each job that fails, and goes on. Returns the exit status.
int run_batch(Source& source, const Jobs& jobs, const BatchOptions& options);

}  // namespace texelscope::cli
