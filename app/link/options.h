// How a viewer listens for running programs.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace texelscope::link {

inline constexpr int default_tev_port = 14158;

struct Options {
  std::string socket = {};  // by default, where senders look
  std::optional<int> tev_port = {};
  /// In bytes; by default 4 GiB, or a quarter of this machine's memory if that is less.
  std::optional<std::size_t> memory = {};
};

}  // namespace texelscope::link
