// Where the program's own files are: in a build tree, or once installed.
#pragma once

#include <filesystem>

namespace texelscope {

/// Holds examples/ and charts/. $TEXELSCOPE_ASSETS overrides it.
std::filesystem::path assets_folder();

/// The conda environment that holds the program's libraries, lavapipe and the CUDA tools.
std::filesystem::path environment_prefix();

}  // namespace texelscope
