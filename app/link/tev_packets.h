// The packets that tev's clients send.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace texelscope::link::tev {

/// Opening a file and reloading it are the same to us.
struct Open {
  std::string path;
};

struct Close {
  std::string name;
};

struct Create {
  std::string name;
  std::int64_t width = 0, height = 0;
  std::vector<std::string> channels = {};
};

/// A tile. Pixel i of a channel is the float32 at `offset + i * stride`, which is within `values`.
struct Update {
  struct Channel {
    std::string name;
    std::int64_t offset = 0, stride = 1;
  };
  std::string name;
  std::vector<Channel> channels = {};
  std::int64_t x = 0, y = 0, width = 0, height = 0;
  std::span<const std::byte> values = {};  // in the packet, and not aligned
};

/// Vector graphics.
struct Ignored {};

using Packet = std::variant<Open, Close, Create, Update, Ignored>;

/// Throws Error unless a packet may be of this type and length. The length counts the five bytes
/// that hold the two.
void check_heading(std::uint8_t type, std::uint32_t length);
/// `body` is what follows those bytes. Throws Error.
Packet parse(std::uint8_t type, std::span<const std::byte> body);

}  // namespace texelscope::link::tev
