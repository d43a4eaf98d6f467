// SOURCE: a script, and the options that every command which runs one shares.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/runtime/engine.h"

namespace texelscope::cli {

class Flags;

/// Splits "NAME=VALUE"; nothing if `text` does not begin with a name and `=`.
std::optional<std::pair<std::string, std::string>> split_assignment(std::string_view text);

class Source {
 public:
  // As given on the command line.
  std::vector<std::filesystem::path> files;
  std::optional<std::string> expression;
  ScriptOptions options;
  BackendKind backend = BackendKind::automatic;
  std::optional<int> device;  // a CUDA ordinal; with one, `backend` is cuda

  void declare(Flags& flags);

  /// Throws UsageError unless there is either a file or `-e`.
  void require() const;
  /// The script, read on the first call, which also sets `options.folder`.
  const std::string& text();
  /// Checks the script, loads its inputs and prints its warnings.
  Program program();
  /// Throws DeviceError if the back end or the device is not there.
  Engine engine() const { return Engine(backend, device.value_or(0)); }
  /// The program, while the back end starts.
  std::pair<Program, Engine> program_and_engine();

  /// With its place in the script, once that has been read.
  std::string render(const Diagnostic& diagnostic, std::string_view severity = "error") const;

 private:
  std::optional<std::string> text_;
};

}  // namespace texelscope::cli
