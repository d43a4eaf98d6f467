// From what a caller asks for to nodes of the graph.
#include <fmt/format.h>

#include <algorithm>

#include "engine/graph/differentiate.h"
#include "engine/runtime/internal.h"

namespace texelscope {
namespace {

graph::NodeId windowed(graph::Graph& graph, graph::NodeId id, const std::vector<Range>& window) {
  const Shape shape = graph[id].shape;
  for (std::size_t axis = 0; axis < window.size(); ++axis) {
    const auto [start, count, step] = window[axis];
    const bool fits =
        axis < shape.size() && start >= 0 && count >= 0 && step > 0 &&
        (count == 0 || (start < shape[axis] && count - 1 <= (shape[axis] - 1 - start) / step));
    if (!fits) throw Error(fmt::format("the window is outside the shape {}", to_string(shape)));
    id = graph.slice(id, static_cast<int>(axis), start, count, count > 1 ? step : 1);
  }
  return id;
}

}  // namespace

Request make_request(const Program& program, const std::vector<Output>& outputs) {
  const auto& checked = program.checked();
  Request request{checked.graph};
  auto& graph = request.graph;
  for (const Output& output : outputs) {
    const int variable =
        output.variable ? *output.variable : language::find_variable(checked, output.name);
    const language::Array& array = checked.values.at(variable);
    graph.cursor = checked.variables[variable].statement;
    graph::NodeId id = array.node;
    if (output.derivative) {
      if (const Param& param = checked.params.at(*output.derivative); param.is_tuple) {
        throw Error(fmt::format("`{}` is a tuple, and a derivative is by one number", param.name));
      }
      const auto by = graph.argument(language::first_argument(checked.params, *output.derivative));
      const auto derivative = graph::differentiate(graph, id, by);
      id = derivative ? *derivative : graph.zeros(graph[id].shape, graph[id].dtype);
    }
    request.roots.push_back(windowed(graph, id, output.window));
    request.layouts.push_back(array.layout);
  }
  return request;
}

NamedTensors given_tensors(const Program& program) {
  NamedTensors tensors;
  for (const Input& input : program.inputs()) {
    const std::string name = input.binding_name();
    const bool known = std::ranges::contains(tensors, name, &NamedTensors::value_type::first);
    if (input.path.empty() && !known) tensors.emplace_back(name, input.asset.tensor);
  }
  return tensors;
}

std::vector<double> flatten(const Arguments& arguments) {
  std::vector<double> flat = {arguments.time};
  for (const auto& values : arguments.params) flat.insert(flat.end(), values.begin(), values.end());
  return flat;
}

}  // namespace texelscope
