#include "engine/compiler/uses.h"

namespace texelscope::compiler {

std::vector<Uses> find_uses(const Kernel& kernel) {
  const auto count = static_cast<ValueId>(kernel.instructions.size());
  std::vector<Uses> uses(count);
  for (ValueId id = 0; id < count; ++id) {
    const Instruction& instruction = kernel.instructions[id];
    if (instruction.kind == Instruction::Kind::component)
      uses[instruction.operands[0]].components[instruction.index] = id;
    for (const ValueId operand : instruction.operands) uses[operand].last = id;
  }
  for (const Result& result : kernel.results) {
    uses[result.base].last = count;
    for (const ValueId id : result.values) uses[id].last = count;
  }
  return uses;
}

}  // namespace texelscope::compiler
