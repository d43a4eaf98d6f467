// Whatever a sender says, the viewer goes on, with sound arrays that are within its limit.
// Sources: app/link/board.cpp app/link/connection.cpp app/link/frame.cpp app/link/receive.cpp
// Seeds: tests/fuzz/seeds/*.link
#include "app/link/receive.h"
#include "tests/fuzz/connection.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace texelscope;
  fuzz::say(data, size, [](link::Connection& connection, link::Board& board) {
    link::receive(connection, board, nullptr);
  });
  return 0;
}
