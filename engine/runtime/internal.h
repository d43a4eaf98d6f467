// What the engine's own tools need beyond the installed headers.
#pragma once

#include "engine/compiler/plan.h"
#include "engine/language/checked.h"
#include "engine/runtime/engine.h"

namespace texelscope {

/// Nodes to compute, in a program's graph or a copy of it with more nodes.
struct Request {
  graph::Graph graph;
  std::vector<graph::NodeId> roots;
  std::vector<Layout> layouts;  // for each root; it may be left empty
};

/// Throws Error.
Request make_request(const Program& program, const std::vector<Output>& outputs);

/// The caller's tensors that a program was checked with.
NamedTensors given_tensors(const Program& program);

/// As compiler::evaluate_on_host takes them: time, then the params' components.
std::vector<double> flatten(const Arguments& arguments);

}  // namespace texelscope
