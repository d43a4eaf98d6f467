// What a command is. To add one, declare it here and give it a row in command.cpp.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "app/cli/source.h"

namespace CLI {
class App;
}

namespace texelscope::cli {

/// A wrong call: exit status 2. An Error gives 1.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Where a command declares its arguments. It keeps CLI11 out of the commands' files.
class Flags {
 public:
  /// Receives an option's text. It may throw UsageError, to which the option's name is added.
  using Parser = std::function<void(const std::string&)>;
  /// With `value_optional`, the option may also stand alone, and its text is then empty.
  enum class Times { optional, required, repeated, value_optional };

  Flags(CLI::App& app, Source& source) : app_(app), source_(source) {}

  /// `names` is like "-o,--output", or a word in capitals for a positional argument.
  void option(const std::string& names, const std::string& value_name, const std::string& help,
              const Parser& parse, Times times = Times::optional);
  void option(const std::string& names, const std::string& value_name, const std::string& help,
              std::string& value, Times times = Times::optional);
  void flag(const std::string& names, const std::string& help, bool& value);

  /// Declares SOURCE and its options. An Error that leaves the command is shown in this script.
  Source& source();

 private:
  CLI::App& app_;
  Source& source_;
};

/// These throw UsageError.
double to_number(std::string_view text);
std::int64_t to_integer(std::string_view text, std::int64_t low, std::int64_t high);
Size to_size(std::string_view text);
void check_choice(std::string_view text, std::span<const std::string_view> choices);

std::vector<std::string> split(std::string_view text, char separator);

/// Runs once the arguments are parsed, and returns the exit status.
using Action = std::function<int()>;

Action view_command(Flags& flags);
Action serve_command(Flags& flags);
Action eval_command(Flags& flags);
Action screenshot_command(Flags& flags);
Action explain_command(Flags& flags);
Action match_command(Flags& flags);
Action emit_command(Flags& flags);
Action bench_command(Flags& flags);
Action diff_command(Flags& flags);
Action info_command(Flags& flags);
Action devices_command(Flags& flags);

/// The whole program.
int run(int argc, char** argv);

}  // namespace texelscope::cli
