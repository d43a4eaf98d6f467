// Any text gives a table or an Error, and a table survives being written and read again.
// Sources: engine/io/csv.cpp engine/io/difference.cpp engine/io/samples.cpp engine/io/text.cpp
// Seeds: tests/fuzz/seeds/*.csv
#include <cstdlib>
#include <sstream>

#include "engine/io/difference.h"
#include "engine/io/formats.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace texelscope;
  Tensor table;
  try {
    table = io::read_csv({data, size}).asset.tensor;
  } catch (const Error&) {
    return 0;
  }
  std::ostringstream stream;
  io::write_csv(stream, table, table.dtype());
  if (io::difference(table, io::read_csv(stream.view()).asset.tensor).differing) std::abort();
  return 0;
}
