// A script as one .cu file that needs nothing but the CUDA Toolkit.
#pragma once

#include <string>
#include <vector>

#include "engine/runtime/engine.h"

namespace texelscope::inspect {

struct Standalone {
  /// ASCII. It defines `Params` and `launch(inputs..., output, params, stream)` in the namespace
  /// `texel_script`.
  std::string text;
  /// What the script had for each of those inputs.
  std::vector<Tensor> inputs;
};

/// `title` names the script in a comment. Throws Error.
Standalone make_standalone(const Program& program, const Output& output, std::string_view title);

}  // namespace texelscope::inspect
