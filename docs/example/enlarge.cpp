// Evaluates a script on a tensor of our own, then again with another value of its param.
#include <texelscope/texelscope.h>

#include <iostream>

int main() try {
  using namespace texelscope;

  Tensor ramp({1, 2}, "HW", DType::float32);
  ramp.set({0, 1}, 8);

  ScriptOptions options;
  options.tensors = {{"ramp", ramp}};
  const Program program(
      "gain = param(1, 0, 4)\n"
      "out = gain * sample(ramp, arange(5) / 4, 0)",
      options);

  const Engine engine;  // CUDA if there is a GPU, else the CPU
  Evaluator evaluator = engine.prepare(program);
  std::cout << evaluator.run()[0] << '\n';

  Arguments arguments = program.arguments();
  arguments.params[0] = {0.5};
  std::cout << evaluator.run(arguments)[0] << '\n';  // nothing is compiled again
} catch (const texelscope::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
