// Arrays that loop alike, and do not wait for each other, share a kernel and so their work.
#include "engine/compiler/group.h"

#include <fmt/format.h>

#include <map>
#include <tuple>

#include "engine/compiler/materialize.h"

namespace texelscope::compiler {
namespace {

using graph::Graph;
using graph::NodeId;

constexpr std::size_t most_targets = 16;
constexpr std::size_t most_kernels = 10'000;

}  // namespace

std::vector<std::vector<NodeId>> group(const Graph& graph, const std::vector<bool>& stored) {
  const auto levels = levels_of(graph, stored);
  std::map<std::tuple<int, Shape, int>, std::vector<NodeId>> alike;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (!stored[id]) continue;
    const graph::Node& node = graph[id];
    const bool reduces = is_long_reduction(graph, id);
    alike[{levels[id], graph[reduces ? node.operands[0] : id].shape, reduces ? node.index : 0}]
        .push_back(id);
  }
  std::vector<std::vector<NodeId>> groups;
  for (const auto& entry : alike) {
    for (std::size_t i = 0; i < entry.second.size(); ++i) {
      if (i % most_targets == 0) groups.emplace_back();
      groups.back().push_back(entry.second[i]);
    }
  }
  if (groups.size() > most_kernels) {
    throw Error(fmt::format("the script needs more than {} kernels", most_kernels),
                "use fewer loop iterations");
  }
  return groups;
}

}  // namespace texelscope::compiler
