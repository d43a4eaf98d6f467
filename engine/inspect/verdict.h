// A search's findings in words. Each sentence states something that was measured.
#pragma once

#include "engine/inspect/match.h"

namespace texelscope::inspect {

/// What the search measured, besides the candidates' errors.
struct Evidence {
  const Asset& file;
  const Reference& reference;
  Errors own_errors;  // of the script as it is, if nothing matches
  /// On the pixels that were searched: the script's values, the first candidate's, the reference's.
  std::vector<double> own, best, theirs;
  std::int64_t channels = 1;
  std::int64_t unconfirmed = 0;  // variants that tied there, and were not run on the rest
};

/// Writes `verdict` and `notes`.
void give_verdict(Match& match, const Evidence& evidence);

}  // namespace texelscope::inspect
