// What `explain --json` and `match --json` print. NaN and infinity are null.
#pragma once

#include <string>

#include "engine/inspect/explain.h"
#include "engine/inspect/match.h"

namespace texelscope::cli {

std::string to_json(const inspect::Explanation& explanation, const std::string& script);
std::string to_json(const inspect::Match& match);

}  // namespace texelscope::cli
