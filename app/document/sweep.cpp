#include "app/document/sweep.h"

#include <cmath>

namespace texelscope::document {

Sweep sweep(const Engine& engine, const Recipe& recipe, int param, int steps, Job& job) {
  const Variable variable = recipe.variable();
  std::vector<Output> outputs = {recipe.output};
  if (is_float(variable.dtype)) outputs.emplace_back(recipe.output).derivative = param;
  Evaluator evaluator = engine.prepare(recipe.program, outputs, job.stop);

  const Param& range = recipe.program.params()[param];
  const Shape only(variable.shape.size());
  Arguments arguments = recipe.arguments;
  Sweep result;
  for (int step = 0; step <= steps; ++step) {
    job.check();
    job.progress = static_cast<float>(step) / static_cast<float>(steps);
    result.params.push_back(std::lerp(range.low, range.high, static_cast<double>(step) / steps));
    arguments.params[param] = {result.params.back()};
    const std::vector<Tensor>& values = evaluator.run(arguments, job.stop);
    result.values.push_back(values[0].at(only));
    if (values.size() > 1) result.slopes.push_back(values[1].at(only));
  }
  return result;
}

}  // namespace texelscope::document
