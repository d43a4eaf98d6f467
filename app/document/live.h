// The arrays that running programs show, as the UI thread sees them from one `poll` to the next.
#pragma once

#include "app/link/board.h"
#include "app/link/options.h"

namespace texelscope::link {
class Receiver;
}

namespace texelscope::document {

/// Use it from the UI thread. What `source` hands out may be called from any.
class Live {
 public:
  /// `wake` is called, from another thread, when `poll` has news.
  explicit Live(std::function<void()> wake);
  ~Live();

  /// As link::Receiver's constructor. Until it is called, there are no arrays.
  void listen(const link::Options& options, std::function<int()> cuda_device);
  bool is_on() const { return receiver_ != nullptr; }
  /// Why senders cannot reach this viewer, if it is on and they cannot.
  std::optional<Diagnostic> obstacle() const;

  /// Takes in new frames, and returns what the user should hear.
  std::optional<link::Remark> poll();
  const link::Frames& frames() const { return *frames_; }
  /// Null if there is none.
  const link::Frame* find(const std::string& name) const;
  /// Rises whenever `frames` changes.
  std::uint64_t revision() const { return revision_; }
  /// Gives the frames as they are now, whenever it is called.
  LiveSource source() const;

  bool paused() const { return paused_; }
  void set_paused(bool paused);
  /// Until it is shown again.
  void forget(const std::string& name);

  enum class Change { none, values, kinds };
  using Names = std::set<std::string>;
  /// How the arrays `in_use` differ from the last call's. They will not be dropped to make room. If
  /// they are not known, any array counts.
  Change take_change(const std::optional<Names>& in_use);

 private:
  std::function<void()> wake_;
  std::shared_ptr<const link::Frames> frames_, taken_;
  std::uint64_t revision_ = 0;
  bool paused_ = false;
  std::unique_ptr<link::Receiver> receiver_;
};

/// Who sends it, how often and which way: "train.py · 60/s · GPU memory".
std::string status_of(const link::Frame& frame, bool paused);
/// The same, in sentences.
std::string explain_status(const link::Frame& frame);

}  // namespace texelscope::document
