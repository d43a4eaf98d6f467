// A connection that says a fuzzer's bytes, and a check of the board that it leaves.
#pragma once

#include <algorithm>
#include <cstdlib>

#include "app/link/board.h"
#include "app/link/connection.h"

namespace texelscope::fuzz {

/// `receive(connection, board)` reads the bytes.
template <class Receive>
void say(const char* data, std::size_t size, Receive receive) {
  constexpr std::size_t limit = 1 << 20, socket_room = 1 << 16;
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) std::abort();
  const link::Descriptor ours(ends[1]);
  {
    const link::Descriptor theirs(ends[0]);
    link::Connection(theirs.get()).write(data, std::min(size, socket_room));
  }
  link::Board board(limit, [] {});
  link::Connection connection(ours.get());
  receive(connection, board);

  std::size_t bytes = 0;
  const auto frames = board.frames();
  for (const auto& [name, frame] : *frames) {
    const Tensor& tensor = frame->array.asset.tensor;
    if (!link::is_printable(name) || link::requirements_of(frame->about).bytes != tensor.bytes())
      std::abort();
    bytes += tensor.bytes();
  }
  if (bytes > limit) std::abort();
  link::Board::Arrival(board).grow(limit);  // it throws if anything is still counted
}

}  // namespace texelscope::fuzz
