// What the engine and its module of image codecs, engine/images, agree on.
#pragma once

#include "engine/io/formats.h"

namespace texelscope::io {

struct ImageModule {
  decltype(&read_image) read;
  decltype(&write_image) write;
};

/// The module's one entry, which the engine finds by name.
extern "C" [[gnu::visibility("default")]] const ImageModule* texelscope_image_module();

}  // namespace texelscope::io
