// The latest frame of each name, within a limit on their memory. Safe to share between threads.
#pragma once

#include <mutex>
#include <set>

#include "app/link/frame.h"

namespace texelscope::link {

/// Something that the user should be told.
struct Remark {
  std::string text;
  bool is_error = true;
};

class Board {
 public:
  static constexpr std::size_t most_names = 1000;

  /// `wake` is called, from any thread, when there is news.
  Board(std::size_t limit, std::function<void()> wake) : limit_(limit), wake_(std::move(wake)) {}

  /// Throws Error if the array `name` could never fit. Call it before allocating.
  void check_size(std::string_view name, std::size_t bytes) const;

  /// Counts bytes that are still arriving, which together may come to the limit again.
  class Arrival {
   public:
    explicit Arrival(Board& board) : board_(board) {}
    Arrival(const Arrival&) = delete;
    Arrival& operator=(const Arrival&) = delete;
    ~Arrival() { board_.arriving_ -= bytes_; }
    /// Call it before touching the memory. Throws Error.
    void grow(std::size_t bytes);

   private:
    Board& board_;
    std::size_t bytes_ = 0;
  };

  /// The stalest names make room for it, but not those that are kept. Throws Error.
  void publish(Frame frame);
  void remove(const std::string& name);
  void keep(std::set<std::string> names);

  /// What scripts read. It is the same pointer until that changes.
  std::shared_ptr<const Frames> frames() const;
  /// The newest frame of a name, even while others are held. It may be null.
  std::shared_ptr<const Frame> newest(const std::string& name) const;
  /// `frames()` is these, and the first frames of new names, until this is called with none.
  void hold(std::optional<Frames> frames);

  void tell(Remark remark);
  /// The latest, once.
  std::optional<Remark> take_remark();
  /// For news that is not in the frames themselves.
  void wake() const { wake_(); }

 private:
  void make_room(const std::string& name, std::size_t bytes);
  void erase(const std::string& name);

  const std::size_t limit_;
  const std::function<void()> wake_;
  std::atomic<std::size_t> arriving_ = 0;

  mutable std::mutex mutex_;
  Frames newest_;
  std::optional<Frames> held_;
  mutable std::shared_ptr<const Frames> copy_;
  std::set<std::string> kept_;
  std::uint64_t births_ = 0;
  std::optional<Remark> remark_;
};

}  // namespace texelscope::link
