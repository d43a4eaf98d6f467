// The connection to the viewer. It never waits: `pump` does what can be done at once.
#pragma once

#include <poll.h>

#include <deque>
#include <functional>
#include <set>

#include "shelf.h"

namespace texelscope::link::detail {

/// Use it from one thread at a time.
class Line {
 public:
  enum class Effort {
    brief,  // on the program's own thread: nothing that takes long
    full,
    hurry,  // someone is waiting for the last frames
  };

  Line(Shelf& shelf, std::function<void(const std::string&)> complain)
      : shelf_(shelf), complain_(std::move(complain)) {}

  /// Whether a viewer is connected. Unless `now`, it tries only every so often.
  bool connect(bool now) {
    if (socket_ >= 0) return true;
    if (!now && Clock::now() < next_try_) return false;
    next_try_ = Clock::now() + pause_;
    socket_ = connect_to(path_).release();
    if (socket_ < 0) {
      if (errno == ENAMETOOLONG || errno == EPERM || errno == EACCES)
        complain_("cannot use the socket " + path_ + ": " + std::strerror(errno));
      return false;
    }
    ::send(socket_, &hello, sizeof hello, MSG_NOSIGNAL);  // a new socket has room for it
    was_refused_ = false;
    return true;
  }

  /// Returns when it should next be called, if neither the socket nor the shelf has news first.
  Clock::time_point pump(Effort effort) {
    auto due = Clock::now() + shortest_pause;
    if (socket_ >= 0) read_replies();
    while (socket_ >= 0 && (outgoing_ || start_next(effort, due)) && write_some(effort)) {
    }
    return due;
  }

  pollfd interest() const {
    return {socket_, static_cast<short>(outgoing_ ? POLLIN | POLLOUT : POLLIN), 0};
  }
  /// Rises whenever the viewer takes or says anything.
  std::uint64_t progress() const { return progress_; }
  bool awaits_gpu() const {
    return std::any_of(claimed_.begin(), claimed_.end(),
                       [](const Frame& frame) { return frame.buffer->pending > 0; });
  }
  /// Whether the last connection ended because the viewer would not have a frame.
  bool was_refused() const { return was_refused_; }
  /// In a forked child, so that the viewer sees the parent leave when it does.
  void abandon() { ::close(socket_); }

  wire::Hello hello = introduction();

 private:
  static constexpr std::chrono::milliseconds shortest_pause{250};

  struct Outgoing {
    wire::Message message;
    Descriptor memory;
    const char* bytes = nullptr;
    std::size_t count = 0;
    std::size_t written = 0;  // of the message, then of the bytes
  };

  bool start_next(Effort effort, Clock::time_point& due) {
    constexpr std::size_t most_on_the_way = 16;
    const bool hurry = effort == Effort::hurry;
    while (hurry || claimed_.size() + unanswered_.size() < most_on_the_way) {
      const auto frame = shelf_.claim(hurry, due);
      if (!frame) break;
      // An older one that is still on the GPU must not arrive after it.
      const auto older = std::find_if(claimed_.begin(), claimed_.end(), [&](const Frame& other) {
        return other.name() == frame->name();
      });
      if (older == claimed_.end()) {
        claimed_.push_back(*frame);
      } else {
        shelf_.settle(std::exchange(*older, *frame), Shelf::Outcome::lost);
      }
    }
    for (auto next = claimed_.begin(); next != claimed_.end();) {
      const Frame frame = *next;
      if (frame.buffer->pending > 0 || (frame.buffer->device >= 0 && effort == Effort::brief)) {
        ++next;
        continue;
      }
      next = claimed_.erase(next);
      if (start(frame)) return true;
      complain_("\"" + std::string(frame.name()) + "\" was lost to a CUDA error in this program");
      shelf_.settle(frame, Shelf::Outcome::refused);
    }
    return false;
  }

  bool start(const Frame& frame) {
    if (frame.buffer->spoilt) return false;
    Outgoing next;
    next.message = frame.message;
    if (unshared_.count(frame.buffer->device) == 0) next.memory = frame.buffer->share(next.message);
    if (!next.memory) {
      next.message = frame.message;
      next.count = wire::bytes_in(frame.message);
      next.bytes = frame.buffer->read(next.count, downloaded_);
      if (!next.bytes) return false;
    }
    outgoing_ = std::move(next);
    unanswered_.push_back(frame);
    return true;
  }

  bool write_some(Effort effort) {
    constexpr std::size_t header = sizeof(wire::Message);
    Outgoing& out = *outgoing_;
    if (effort == Effort::brief && out.count > small_frame) return false;
    const std::size_t said = std::min(out.written, header), sent = out.written - said;
    iovec parts[] = {{reinterpret_cast<char*>(&out.message) + said, header - said},
                     {const_cast<char*>(out.bytes) + sent, out.count - sent}};
    msghdr packet{};
    packet.msg_iov = parts;
    packet.msg_iovlen = 2;
    alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
    if (out.memory) {
      packet.msg_control = control;
      packet.msg_controllen = sizeof control;
      cmsghdr* rights = CMSG_FIRSTHDR(&packet);
      rights->cmsg_len = CMSG_LEN(sizeof(int));
      rights->cmsg_level = SOL_SOCKET;
      rights->cmsg_type = SCM_RIGHTS;
      const int number = out.memory.get();
      std::memcpy(CMSG_DATA(rights), &number, sizeof number);
    }
    const ssize_t count = ::sendmsg(socket_, &packet, MSG_NOSIGNAL);
    if (count < 0) {
      if (errno == EAGAIN || errno == EINTR) return false;
      read_replies();  // it may have said why
      hang_up();
      return false;
    }
    ++progress_;
    out.memory = Descriptor();
    out.written += static_cast<std::size_t>(count);
    if (out.written == header + out.count) outgoing_.reset();
    return true;
  }

  void read_replies() {
    while (socket_ >= 0) {
      char bytes[512];
      const ssize_t count = ::recv(socket_, bytes, sizeof bytes, 0);
      if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
      if (count <= 0) return hang_up();
      heard_.append(bytes, static_cast<std::size_t>(count));
      for (wire::Reply reply; heard_.size() >= sizeof reply;) {
        std::memcpy(&reply, heard_.data(), sizeof reply);
        if (reply.length > wire::longest_reply) return hang_up();
        if (heard_.size() < sizeof reply + reply.length) break;
        const std::string text = heard_.substr(sizeof reply, reply.length);
        heard_.erase(0, sizeof reply + reply.length);
        obey(reply.answer, text);
      }
    }
  }

  void obey(wire::Answer answer, const std::string& text) {
    const bool accepted = answer == wire::Answer::taken || answer == wire::Answer::send_bytes;
    if (answer == wire::Answer::refused) {
      complain_("the viewer refused a frame: " + text);
      was_refused_ = true;
    } else if (!accepted || unanswered_.size() <= (outgoing_ ? 1U : 0U)) {
      return hang_up();  // no viewer would say that
    }
    ++progress_;
    pause_ = shortest_pause;
    if (!unanswered_.empty()) {
      const Frame frame = unanswered_.front();
      unanswered_.pop_front();
      if (answer == wire::Answer::send_bytes) unshared_.insert(frame.buffer->device);
      shelf_.settle(frame, was_refused_                    ? Shelf::Outcome::refused
                           : answer == wire::Answer::taken ? Shelf::Outcome::delivered
                                                           : Shelf::Outcome::lost);
    }
    if (was_refused_) hang_up();
  }

  void hang_up() {
    if (socket_ < 0) return;
    ::close(socket_.exchange(-1));
    for (auto* frames : {&unanswered_, &claimed_}) {
      for (const Frame& frame : *frames) shelf_.settle(frame, Shelf::Outcome::lost);
      frames->clear();
    }
    outgoing_.reset();
    heard_.clear();
    unshared_.clear();
    downloaded_ = std::vector<char>();
    if (!was_refused_) shelf_.send_again();
    // A forwarded socket accepts us even when no viewer is behind it.
    next_try_ = Clock::now() + pause_;
    pause_ = std::min(2 * pause_, 8 * shortest_pause);
  }

  Shelf& shelf_;
  std::function<void(const std::string&)> complain_;
  std::string path_ = socket_path();
  std::atomic<int> socket_{-1};
  Clock::time_point next_try_;
  std::chrono::milliseconds pause_ = shortest_pause;
  bool was_refused_ = false;
  std::uint64_t progress_ = 0;

  std::deque<Frame> claimed_, unanswered_;
  std::optional<Outgoing> outgoing_;  // the last of `unanswered_`
  std::vector<char> downloaded_;
  std::string heard_;
  std::set<int> unshared_;  // devices whose memory the viewer cannot read; -1 is the host
};

}  // namespace texelscope::link::detail
