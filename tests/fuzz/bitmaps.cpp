// Any bytes give a picture or an Error, as Netpbm and as BMP.
// Sources: engine/io/bmp.cpp engine/io/picture.cpp engine/io/pnm.cpp engine/io/samples.cpp
// Sources: engine/io/text.cpp
// Seeds: tests/fuzz/seeds/*.p?m tests/fuzz/seeds/*.bmp
#include <cstdlib>
#include <sstream>

#include "engine/io/formats.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace texelscope;
  const std::string bytes(data, size);
  std::istringstream stream(bytes);
  try {
    const auto loaded = (bytes.starts_with('P') ? io::read_pnm : io::read_masked_bmp)(stream, size);
    if (loaded && loaded->asset.tensor.bytes() > 8 * size) std::abort();
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
