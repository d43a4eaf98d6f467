// A kernel as CUDA C++, with the script's own names.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/cuda/geometry.h"
#include "engine/cuda/texture_plan.h"

namespace texelscope::cuda {

struct Parameter {
  enum class Kind {
    buffer,   // plan buffer `index`
    partial,  // where a reduction into buffer `index` goes: that buffer, if there is one part, else
              // scratch memory `parts` times its size
    value,    // what the host computed for instruction `index`
    number,   // `number`
    texture,  // the object for KernelSource::textures.objects[index]
  };
  Kind kind;
  std::string type;  // "const float*", "int"
  std::string name;
  int index = 0;
  std::int64_t number = 0;
};

struct Entry {
  std::string name;  // of an extern "C" kernel
  std::vector<Parameter> parameters;
};

struct KernelSource {
  /// It includes headers of kernels/. It holds no size and no number of the script's, so those can
  /// change with no compiling.
  std::string text;
  std::vector<std::optional<Span>> lines;  // for each line, the script text that it computes
  Geometry geometry;
  Entry main;
  std::optional<Entry> finish;  // of a reduction
  TexturePlan textures;         // for like="cuda"
};

/// A comment on a parameter, and the script text that it stands for.
struct Remark {
  std::string text;
  std::optional<Span> span = {};
};
using Remarks = std::function<Remark(const Parameter&)>;

/// `suffix` is added to the names of the kernels, to put several in one file. With `remarks`, each
/// parameter has a line of its own.
KernelSource emit(const compiler::Plan& plan, int kernel, const std::string& suffix = {},
                  const Remarks& remarks = {});

}  // namespace texelscope::cuda
