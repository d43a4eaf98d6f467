// Which sampling conventions turn a script's result into a file that other code produced.
#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "engine/inspect/conventions.h"
#include "engine/inspect/reference.h"

namespace texelscope::inspect {

enum class Fit {
  exact,     // every element is equal
  rounding,  // 99.9% of them are within the reference's tolerance
  near,      // no match, but its error is under a twentieth of the reference's range
  none,
};

struct Candidate {
  int rank = 1;  // those that the data cannot tell apart share one
  Conventions conventions;
  std::string options;               // to paste into `sample`
  std::vector<std::string> changes;  // what else it does, in words
  std::string script;                // the whole text, with both
  Errors errors;                     // on every pixel
  Fit fit = Fit::none;

  bool matches() const { return fit <= Fit::rounding; }
};

struct Match {
  std::string texture;  // whose samples were varied
  int dimensions = 2;
  std::string verdict;  // a sentence
  std::vector<std::string> notes;
  std::vector<Candidate> candidates;  // best first, and simplest first among equals; never empty
  /// False only if the first candidate matches, and no tap outside the texture has any effect on
  /// it. Then one address mode stands for all.
  bool taps_leave_texture = true;
  std::size_t tried = 0;
};

struct MatchOptions {
  ScriptOptions script = {};  // its tensors may have any strides, and be on either device
  std::string texture = {};   // as a `sample` call spells it; by default, that of the last call
};

/// Searches on some pixels and confirms on all, on the CPU. Throws Error or Cancelled.
Match match(const std::string& script, const Asset& reference, const MatchOptions& options,
            const std::stop_token& stop = {});

}  // namespace texelscope::inspect
