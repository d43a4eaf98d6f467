// tev's images, which its clients paint tile by tile, as live arrays.
#pragma once

#include "app/link/board.h"
#include "app/link/connection.h"
#include "app/link/tev_packets.h"

namespace texelscope::link::tev {

/// Safe to share between threads: several clients may paint one image.
class Images {
 public:
  /// `read` opens the files that clients name, or throws Error.
  Images(Board& board, std::function<Asset(const std::filesystem::path&)> read)
      : board_(board), read_(std::move(read)) {}

  /// Returns when the connection ends. A bad packet ends it, and the board is told why.
  void receive(Connection& connection);

 private:
  /// Frames never change, so tiles go into a copy, which is published every so often.
  struct Draft {
    Draft(Board& board, Frame copy) : memory(board), frame(std::move(copy)) {
      memory.grow(frame.bytes());
    }
    Board::Arrival memory;
    Frame frame;
  };
  using Sender = std::shared_ptr<const Peer>;

  void take_packet(Connection& connection, const Sender& peer);
  void obey(const Open& packet, const Sender& peer);
  void obey(const Close& packet, const Sender& peer);
  void obey(const Create& packet, const Sender& peer);
  void obey(const Update& tile, const Sender& peer);
  void obey(const Ignored& /*packet*/, const Sender& /*peer*/) {}
  /// Null if there is no such image.
  Frame* draft_of(const std::string& name);
  void publish_drafts();

  Board& board_;
  std::function<Asset(const std::filesystem::path&)> read_;
  std::mutex mutex_;
  std::map<std::string, Draft> drafts_;
};

}  // namespace texelscope::link::tev
