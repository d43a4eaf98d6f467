// All of a script's kernels as one CUDA file, written for people.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "engine/cuda/body.h"
#include "engine/runtime/engine.h"

namespace texelscope::inspect {

enum class Numbers {
  arguments,  // as the CUDA back end has them
  literals,   // those without a name that no param changes are written where they are used
};

struct DeviceCode {
  compiler::Plan plan;
  std::vector<cuda::KernelSource> kernels;
  /// For each kernel, what the host computes from the program's own arguments.
  std::vector<std::vector<graph::Scalar>> values;
  std::set<std::string> headers;  // "kernels/sampling.h"
  cuda::Lines lines;              // one line each, without the includes
};

/// Arguments are named after their text in the script, and have a comment with their value.
DeviceCode device_code(const Program& program, const Output& output, Numbers numbers);

/// For each instruction, whether a param or `time` changes it.
std::vector<bool> depends_on_arguments(const compiler::Kernel& kernel);

}  // namespace texelscope::inspect
