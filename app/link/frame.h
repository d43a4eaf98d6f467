// A frame that has arrived, and who sent it.
#pragma once

#include <atomic>
#include <chrono>
#include <map>

#include "engine/core/script.h"
#include "link/protocol.h"

namespace texelscope::link {

using Clock = std::chrono::steady_clock;

/// A sender that has said nothing for this long is at rest.
inline constexpr std::chrono::seconds rest_after{2};

struct Peer {
  std::string program;
  std::string details;  // such as "process 4120 on node7"
  std::atomic<bool> gone = false;
};

enum class Route { socket, host_memory, gpu_memory, tev };

/// Never changed once it is on the board.
struct Frame {
  wire::Message about;  // as a fetch describes it
  LiveArray array;
  Route route = Route::socket;
  std::shared_ptr<const Peer> peer = {};
  std::vector<std::string> channels = {};  // tev's names for them

  // The board fills these in.
  Clock::time_point arrived = {};
  double interval = 0;     // the sender's seconds from frame to frame, smoothed; 0 if unknown
  std::uint64_t born = 0;  // rises from each new name to the next

  std::string name() const { return std::string(wire::text_in(about.name)); }
  std::size_t bytes() const { return array.asset.tensor.bytes(); }
};

using Frames = std::map<std::string, std::shared_ptr<const Frame>>;

/// Whether it is UTF-8, with nothing that cannot be shown.
bool is_printable(std::string_view text);

/// The dense tensor that `about` describes. Throws Error if none could be.
Requirements requirements_of(const wire::Message& about);
/// `tensor` has those requirements.
Frame frame_of(const wire::Message& about, Tensor tensor);
/// For an array that came some other way. Throws Error for a name that will not do.
Frame frame_of(const std::string& name, const Asset& asset);

/// Its values on the host, as a file would give them. Throws DeviceError.
Asset as_asset(const LiveArray& array);

/// Whether a script means the same with either, so that only the values differ.
bool is_same_kind(const Frame& a, const Frame& b);

/// Throws Error, which lists the names that there are.
std::shared_ptr<const Frame> frame_named(const Frames& frames, const std::string& name);

}  // namespace texelscope::link
