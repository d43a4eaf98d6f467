// Files that the build copies into the program (texelscope_embed in cmake/layers.cmake).
#pragma once

#include <span>
#include <string_view>

namespace texelscope {

struct EmbeddedFile {
  std::string_view name;   // without its folder
  std::string_view bytes;  // aligned to 16, and followed by a NUL
};

}  // namespace texelscope
