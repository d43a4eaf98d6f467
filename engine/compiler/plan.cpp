// The passes in order, and what the host does with a plan.
#include "engine/compiler/plan.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "engine/compiler/loops.h"
#include "engine/compiler/materialize.h"

namespace texelscope::compiler {
namespace {

using graph::Graph;
using graph::Kind;
using graph::NodeId;

constexpr std::size_t most_targets = 16;
constexpr std::size_t most_kernels = 10'000;
// Below this, intermediates keep their own memory, so that an unchanged kernel can be skipped.
constexpr double sharing_threshold = 1 << 30;

// A root that only renames a reduction's axes can be that reduction's buffer.
NodeId without_reshape(const Graph& graph, NodeId root) {
  const graph::Node& node = graph[root];
  if (node.kind != Kind::view || !is_long_reduction(graph, node.operands[0])) return root;
  int previous = -1;
  for (const auto& map : node.axes) {
    if (map.start != 0 || map.step != 1 || map.lookup || (map.axis >= 0 && map.axis <= previous))
      return root;
    previous = std::max(previous, map.axis);
  }
  Shape before = graph[node.operands[0]].shape;
  Shape after = node.shape;
  std::erase(before, 1);
  std::erase(after, 1);
  return before == after ? node.operands[0] : root;
}

// Arrays that loop alike, and do not wait for each other, share a kernel and so their work.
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

void share_memory(Plan& plan) {
  std::vector<bool> scratch(plan.buffers.size());
  double total = 0;
  for (std::size_t i = 0; i < scratch.size(); ++i) {
    scratch[i] = !plan.buffers[i].source && !std::ranges::contains(plan.outputs, i);
    if (scratch[i]) total += static_cast<double>(plan.buffers[i].bytes());
  }
  if (total < sharing_threshold) return;
  std::vector<std::size_t> last_read(plan.buffers.size());
  for (std::size_t k = 0; k < plan.kernels.size(); ++k) {
    for (const int buffer : plan.kernels[k].reads) last_read[buffer] = k;
  }
  std::multimap<std::size_t, int> free;
  for (std::size_t k = 0; k < plan.kernels.size(); ++k) {
    for (const auto& result : plan.kernels[k].results) {
      Buffer& buffer = plan.buffers[result.buffer];
      const auto fitting = free.find(buffer.bytes());
      if (buffer.shares < 0 && fitting != free.end())
        buffer.shares = free.extract(fitting).mapped();
    }
    for (const int buffer : plan.kernels[k].reads) {
      if (scratch[buffer] && last_read[buffer] == k)
        free.emplace(plan.buffers[buffer].bytes(), buffer);
    }
  }
}

std::string to_string(const Instruction& instruction) {
  const auto operands = fmt::to_string(fmt::join(instruction.operands, ", %"));
  switch (instruction.kind) {
    case Instruction::Kind::constant:
      return fmt::format("{}", graph::to_double(instruction.value, instruction.type));
    case Instruction::Kind::argument: return fmt::format("argument {}", instruction.index);
    case Instruction::Kind::loop: return std::array{"slab", "row", "column"}[instruction.index];
    case Instruction::Kind::operation:
      return fmt::format("{} %{}", graph::describe(instruction.op).name, operands);
    case Instruction::Kind::component: return fmt::format("%{}[{}]", operands, instruction.index);
    default:
      return fmt::format("{} {} of buffer {}: %{}",
                         instruction.kind == Instruction::Kind::load ? "load" : "sample",
                         instruction.count, instruction.index, operands);
  }
}

}  // namespace

Plan make_plan(const Graph& graph, const std::vector<NodeId>& roots) {
  std::vector<NodeId> computed;
  for (const auto root : roots) {
    if (element_count(graph[root].shape) > 0) computed.push_back(without_reshape(graph, root));
  }
  Plan plan;
  const auto add_buffer = [&](NodeId id) {
    plan.buffers.push_back({graph.origin(id).name, graph[id].shape, graph[id].dtype});
    return static_cast<int>(plan.buffers.size() - 1);
  };
  std::vector<int> buffers(graph.size(), -1);
  const auto needed = graph.reachable(computed);
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (!needed[id] || graph[id].kind != Kind::input) continue;
    buffers[id] = add_buffer(id);
    plan.buffers.back().source = graph.source(id);
  }
  std::map<NodeId, int> written;
  for (const auto& nodes : group(graph, materialize(graph, computed))) {
    std::vector<Target> targets;
    for (const auto id : nodes) targets.push_back({id, written[id] = add_buffer(id)});
    plan.kernels.push_back(build_kernel(graph, buffers, targets));
    for (const auto& [id, buffer] : targets) {
      if (buffers[id] < 0) buffers[id] = buffer;
    }
  }
  for (const auto root : roots) {
    const bool empty = element_count(graph[root].shape) == 0;
    plan.outputs.push_back(empty ? add_buffer(root) : written.at(without_reshape(graph, root)));
  }
  share_memory(plan);
  return plan;
}

void evaluate_on_host(const Kernel& kernel, std::span<const double> arguments,
                      std::span<Scalar> values) {
  for (std::size_t id = 0; id < values.size(); ++id) {
    const Instruction& instruction = kernel.instructions[id];
    if (instruction.varies) continue;
    if (instruction.kind == Instruction::Kind::operation) {
      std::array<Scalar, 3> operands;
      std::ranges::transform(instruction.operands, operands.begin(),
                             [&](ValueId from) { return values[from]; });
      values[id] = graph::evaluate({instruction.op, instruction.type},
                                   kernel.instructions[instruction.operands.back()].type,
                                   std::span(operands).first(instruction.operands.size()));
    } else {
      values[id] = instruction.kind == Instruction::Kind::argument
                       ? Scalar::of(arguments[instruction.index])
                       : instruction.value;
    }
  }
}

std::string to_string(const Plan& plan) {
  std::string text;
  for (std::size_t i = 0; i < plan.buffers.size(); ++i) {
    const Buffer& buffer = plan.buffers[i];
    text += fmt::format("buffer {}: {} {} {}\n", i, name_of(buffer.dtype),
                        texelscope::to_string(buffer.shape), buffer.name);
  }
  for (const Kernel& kernel : plan.kernels) {
    text += fmt::format("kernel over {}\n", fmt::join(kernel.extent, " x "));
    for (std::size_t id = 0; id < kernel.instructions.size(); ++id) {
      text += fmt::format("  %{}: {} = {}\n", id, name_of(kernel.instructions[id].type),
                          to_string(kernel.instructions[id]));
    }
    for (const Result& result : kernel.results) {
      text += fmt::format("  {} %{} into buffer {}\n",
                          kernel.reduces == Kernel::Reduces::nothing
                              ? "store"
                              : graph::describe(result.combine).name,
                          fmt::join(result.values, ", %"), result.buffer);
    }
  }
  return text;
}

}  // namespace texelscope::compiler
