// Whatever a tev client says, the viewer goes on, with sound arrays that are within its limit.
// Sources: app/link/board.cpp app/link/connection.cpp app/link/frame.cpp app/link/tev*.cpp
// Seeds: tests/fuzz/seeds/*.tev
#include "app/link/tev.h"

#include "tests/fuzz/connection.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace texelscope;
  fuzz::say(data, size, [](link::Connection& connection, link::Board& board) {
    const auto read = [](const auto&) { return Asset{Tensor({2, 3, 1}, "HWC", DType::uint8)}; };
    link::tev::Images(board, read).receive(connection);
  });
  return 0;
}
