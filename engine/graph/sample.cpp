// The order of a sample's operands, which nothing else knows.
#include "engine/graph/sample.h"

namespace texelscope::graph {

std::vector<NodeId> SampleOperands::per_point() const {
  std::vector<NodeId> all = coordinates;
  for (const auto* steps : {&ddx, &ddy}) all.insert(all.end(), steps->begin(), steps->end());
  return all;
}

std::vector<NodeId> SampleOperands::in_order() const {
  std::vector<NodeId> all = per_point();
  all.insert(all.begin(), {texture, border, cubic_a});
  return all;
}

SampleOperands SampleOperands::from_order(const std::vector<NodeId>& operands, int dimensions) {
  SampleOperands named{operands[0], operands[1], operands[2]};
  auto next = operands.begin() + 3;
  for (auto* list : {&named.coordinates, &named.ddx, &named.ddy}) {
    if (next == operands.end()) break;
    list->assign(next, next + dimensions);
    next += dimensions;
  }
  return named;
}

}  // namespace texelscope::graph
