// The graph as text, for people.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "engine/graph/graph.h"

namespace texelscope::graph {

/// A line for each node that `roots` need. With the `script`, each also says where it came from.
std::string print(const Graph& graph, const std::vector<NodeId>& roots,
                  std::string_view script = {});

// Parts that the plan's text shares.

/// Exactly.
std::string scalar_text(Scalar value, DType type);
/// "linear, clamp, like=opencv"
std::string sampler_text(const kernels::Sampler& sampler, kernels::Format format);
/// "# line 3, out", or less, or nothing.
std::string remark_on(const Origin& origin, std::string_view script);
/// Each row on a line, after `indent`, with the columns lined up.
std::string aligned(const std::vector<std::array<std::string, 4>>& rows,
                    std::string_view indent = {});

}  // namespace texelscope::graph
