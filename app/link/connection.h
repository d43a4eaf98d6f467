// Whole pieces of data, over a socket that blocks.
#pragma once

#include <chrono>
#include <string_view>

#include "link/protocol.h"

namespace texelscope::link {

class Connection {
 public:
  /// It does not own `socket`.
  explicit Connection(int socket) : socket_(socket) {}

  /// Whether anything, even the end, comes within `limit`.
  bool await(std::chrono::milliseconds limit) const;
  /// Waits for the next byte. False if the other side has finished instead.
  bool has_more() const;
  /// Throws Error if they do not all come.
  void read(void* to, std::size_t bytes);
  template <class T>
  T read() {
    T value;
    read(&value, sizeof value);
    return value;
  }
  /// The descriptor that came with what has been read since the last call, if one did.
  Descriptor take_descriptor() { return std::move(descriptor_); }

  /// Failure is no error: a sender that has left may still have frames for us to read.
  void write(const void* from, std::size_t bytes) const;
  void reply(wire::Answer answer, std::string_view text = {}) const;

 private:
  int socket_;
  Descriptor descriptor_;
};

}  // namespace texelscope::link
