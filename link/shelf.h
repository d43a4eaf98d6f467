// The latest frame of each name, and the buffers that frames take turns in. A buffer is written
// only while nothing else uses it, which is why no frame is ever torn.
#pragma once

#include <algorithm>
#include <list>
#include <mutex>
#include <optional>

#include "buffers.h"

namespace texelscope::link::detail {

struct Frame {
  wire::Message message;
  Buffer* buffer = nullptr;

  std::string_view name() const { return wire::text_in(message.name); }
};

/// Safe to share between threads. Its lock is never held for long.
class Shelf {
 public:
  enum class Outcome { delivered, lost, refused };

  /// A buffer that nothing else uses, if one suits; `put` or `release` must follow. Earlier copies
  /// into it may still be queued, but only on `stream`.
  Buffer* take(int device, unsigned long long stream, std::size_t bytes) {
    const std::size_t slack = bytes + (device < 0 ? 4096 : 2 << 20);
    const std::lock_guard<std::mutex> lock(mutex_);
    for (const auto& buffer : buffers_) {
      if (buffer->users > 0 || buffer->device != device || buffer->spoilt) continue;
      if (buffer->capacity < bytes || buffer->capacity - bytes > slack) continue;
      if (buffer->pending > 0 && buffer->stream != stream) continue;
      buffer->users = 1;
      return buffer.get();
    }
    return nullptr;
  }

  /// As `take`, for a new one.
  Buffer* adopt(std::unique_ptr<Buffer> buffer) {
    buffer->users = 1;
    const std::lock_guard<std::mutex> lock(mutex_);
    buffers_.push_back(std::move(buffer));
    return buffers_.back().get();
  }

  void release(Buffer& buffer) {
    const std::lock_guard<std::mutex> lock(mutex_);
    let_go(buffer);
  }

  /// Replaces the last frame of its name. False if an unsent name had to make room.
  bool put(const Frame& frame) {
    const std::lock_guard<std::mutex> lock(mutex_);
    const auto known = find(frame.name());
    if (known == entries_.end()) {
      entries_.emplace_back();
    } else {
      let_go(*known->frame.buffer);
      entries_.splice(entries_.end(), entries_, known);
    }
    Entry& entry = entries_.back();
    const std::uint64_t serial = entry.frame.message.serial + 1;
    entry.frame = frame;
    entry.frame.message.serial = serial;
    entry.state = State::waiting;
    return make_room();
  }

  /// A frame to send, which `settle` must follow. Unless in a `hurry`, a name has one on its way at
  /// a time, and rests between them; `due` is then lowered to the end of the next rest.
  std::optional<Frame> claim(bool hurry, Clock::time_point& due) {
    const std::lock_guard<std::mutex> lock(mutex_);
    const auto now = Clock::now();
    Entry* next = nullptr;
    for (Entry& entry : entries_) {
      if (entry.state != State::waiting || (entry.claims > 0 && !hurry)) continue;
      if (entry.rests_until > now && !hurry) {
        due = std::min(due, entry.rests_until);
      } else if (!next || entry.rests_until < next->rests_until) {
        next = &entry;
      }
    }
    if (!next) return std::nullopt;
    next->state = State::claimed;
    next->rests_until = now + std::chrono::milliseconds(4);
    ++next->claims;
    ++next->frame.buffer->users;
    return next->frame;
  }

  /// A frame that was lost is claimed again, if it is still the latest.
  void settle(const Frame& frame, Outcome outcome) {
    const std::lock_guard<std::mutex> lock(mutex_);
    let_go(*frame.buffer);
    const auto entry = find(frame.name());
    if (entry == entries_.end()) return;
    entry->claims = std::max(entry->claims - 1, 0);
    if (outcome == Outcome::refused) entry->rests_until = Clock::now() + std::chrono::seconds(2);
    if (entry->frame.buffer == frame.buffer)
      entry->state = outcome == Outcome::lost ? State::waiting : State::done;
  }

  /// The viewer has gone, and the next will want everything.
  void send_again() {
    const std::lock_guard<std::mutex> lock(mutex_);
    for (Entry& entry : entries_) entry.state = State::waiting;
  }

  bool all_done() {
    const std::lock_guard<std::mutex> lock(mutex_);
    return std::all_of(entries_.begin(), entries_.end(),
                       [](const Entry& entry) { return entry.state == State::done; });
  }

  /// Frees buffers that have gone out of use. That may be slow, so `show` never does it.
  void tidy() {
    constexpr int most_spares = 4;
    std::list<std::unique_ptr<Buffer>> unwanted;  // they go after the lock
    const std::lock_guard<std::mutex> lock(mutex_);
    const auto long_ago = Clock::now() - std::chrono::seconds(30);
    buffers_.sort([](const auto& a, const auto& b) { return a->last_used > b->last_used; });
    int spares = 0;
    for (auto next = buffers_.begin(); next != buffers_.end();) {
      const auto at = next++;
      const Buffer& buffer = **at;
      if (buffer.users > 0 || buffer.pending > 0) continue;
      if (++spares > most_spares || buffer.last_used < long_ago)
        unwanted.splice(unwanted.end(), buffers_, at);
    }
  }

 private:
  enum class State { waiting, claimed, done };
  struct Entry {
    Frame frame;
    State state = State::waiting;
    int claims = 0;
    Clock::time_point rests_until;
  };

  std::list<Entry>::iterator find(std::string_view name) {
    return std::find_if(entries_.begin(), entries_.end(),
                        [&](const Entry& entry) { return entry.frame.name() == name; });
  }

  static void let_go(Buffer& buffer) {
    --buffer.users;
    buffer.last_used = Clock::now();
  }

  bool make_room() {
    constexpr std::size_t most_names = 1000, most_bytes = std::size_t{2} << 30;
    std::size_t bytes = 0;
    for (const Entry& entry : entries_) bytes += entry.frame.buffer->capacity;
    bool kept_unsent = true;
    while (entries_.size() > most_names || (bytes > most_bytes && entries_.size() > 1)) {
      auto oldest = std::find_if(entries_.begin(), entries_.end(),
                                 [](const Entry& entry) { return entry.state != State::waiting; });
      if (oldest == entries_.end()) {
        oldest = entries_.begin();
        kept_unsent = false;
      }
      bytes -= oldest->frame.buffer->capacity;
      let_go(*oldest->frame.buffer);
      entries_.erase(oldest);
    }
    return kept_unsent;
  }

  std::mutex mutex_;
  std::list<Entry> entries_;  // the most recently shown is last
  std::list<std::unique_ptr<Buffer>> buffers_;
};

}  // namespace texelscope::link::detail
