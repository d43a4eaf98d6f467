// Which elements of each node a few elements of another are computed from.
#pragma once

#include <functional>

#include "engine/inspect/probe.h"

namespace texelscope::inspect {

struct Places {
  std::set<Shape> positions;
  bool whole = false;  // besides, or in place of too many, it is read all over
};

/// Later nodes first.
using Reach = std::map<NodeId, Places, std::greater<>>;

struct ReachOptions {
  std::set<NodeId> stops = {};  // whose operands are not followed
  bool chosen_only = false;     // follow only the branch that `where` takes
};

/// Adds what the nodes in `from` read. Where that depends on a value that the probe lacks, it asks
/// for it and goes no further: flush the probe and call again.
Reach reach(Probe& probe, Reach from, const ReachOptions& options = {});

/// Every position of `shape` that agrees with `index`, whose axes may be `all`.
std::vector<Shape> positions_of(const Shape& index, const Shape& shape);

}  // namespace texelscope::inspect
