// One connection in the link's own protocol, from the viewer's side.
#pragma once

#include "app/link/board.h"
#include "app/link/connection.h"

namespace texelscope::link {

/// Reads one sender's GPU memory.
class GpuReader {
 public:
  virtual ~GpuReader() = default;
  /// A copy, on the same GPU; nothing if the bytes must come over the socket instead.
  virtual std::optional<Tensor> copy(const wire::Message& about, const Descriptor& memory,
                                     const Requirements& needs) = 0;
  /// Lets go of the sender's memory, which it may have been keeping for the next frame.
  virtual void rest() = 0;
};

/// Returns when the connection ends. A bad message ends it, and both sides are told why. `gpu` may
/// be null.
void receive(Connection& connection, Board& board, GpuReader* gpu);

}  // namespace texelscope::link
