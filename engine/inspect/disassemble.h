// Machine code to text, through NVIDIA's nvdisasm.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace texelscope::inspect {

/// SASS, with a `//## File "...", line N` before each run of instructions from line N of the PTX.
/// Throws Error.
std::string disassemble(const std::filesystem::path& program, std::string_view cubin);

}  // namespace texelscope::inspect
