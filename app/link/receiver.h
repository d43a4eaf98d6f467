// The viewer's whole end of the link: its sockets, and the board that they fill.
#pragma once

#include "app/link/listener.h"
#include "app/link/options.h"
#include "app/link/shared_gpu.h"
#include "app/link/tev.h"

namespace texelscope::link {

class Receiver {
 public:
  /// `wake` is the board's. `cuda_device` is SharedGpu's; without it, GPU memory comes as bytes.
  /// Throws Error if tev's port is taken. If the socket is, it goes on trying for that.
  Receiver(const Options& options, std::function<void()> wake, std::function<int()> cuda_device);

  Board& board() { return board_; }
  /// Why senders cannot reach it, if they cannot.
  std::optional<Diagnostic> obstacle() const;
  int tev_port() const { return tev_listener_ ? tev_listener_->port() : 0; }

 private:
  bool try_to_listen(const std::string& path);

  Board board_;
  std::optional<SharedGpu> gpu_;
  tev::Images tev_images_;
  std::optional<Listener> listener_, tev_listener_;
  mutable std::mutex mutex_;
  std::optional<Diagnostic> obstacle_;
  std::jthread retrying_;
};

}  // namespace texelscope::link
