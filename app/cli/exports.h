// The `-o` options of `eval`: which values go to which files.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/io/save.h"
#include "engine/runtime/engine.h"

namespace texelscope::cli {

struct Export {
  std::string name;  // a variable; "" for the result
  std::string path;  // "-" prints the value
  io::SaveOptions options = {};

  bool prints() const { return path == "-"; }
};

/// `--depth`, which may be empty, and `--quality`.
struct ExportSettings {
  std::string depth;
  int quality = io::SaveOptions{}.quality;
};

/// Sets each export's options. Throws UsageError for an unknown format, or a depth that it lacks.
void settle_formats(std::span<Export> exports, const ExportSettings& settings);

/// What to compute for the exports. Throws Error if a file cannot hold its value, so that a run
/// with such a fault writes nothing.
std::vector<Output> outputs_for(const Program& program, std::span<const Export> exports);

/// Writes the files, and returns the text of the values to print.
std::string write_exports(std::span<const Export> exports, std::span<const Tensor> values,
                          std::optional<DType> input_depth);

}  // namespace texelscope::cli
