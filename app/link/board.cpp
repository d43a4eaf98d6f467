#include "app/link/board.h"

#include <fmt/format.h>

#include <algorithm>

namespace texelscope::link {
namespace {

constexpr const char* raise_limit = "--live-memory raises the limit";

std::string mebibytes(std::size_t bytes) {
  return fmt::format("{:.6g} MiB", std::ceil(static_cast<double>(bytes) * 10 / (1 << 20)) / 10);
}

/// Frames that the sender dropped count too, so that this is the program's pace and not ours.
double interval_between(const Frame& before, const Frame& now) {
  const std::chrono::duration<double> time = now.arrived - before.arrived;
  if (before.peer != now.peer || time > rest_after) return 0;
  const std::uint64_t shown =
      now.about.serial > before.about.serial ? now.about.serial - before.about.serial : 1;
  const double interval = time.count() / static_cast<double>(shown);
  return before.interval > 0 ? std::lerp(before.interval, interval, 0.1) : interval;
}

}  // namespace

void Board::check_size(std::string_view name, std::size_t bytes) const {
  if (bytes <= limit_) return;
  throw Error(fmt::format("{:?} needs {}, and live arrays may take {}", name, mebibytes(bytes),
                          mebibytes(limit_)),
              raise_limit);
}

void Board::Arrival::grow(std::size_t bytes) {
  bytes_ += bytes;
  if (board_.arriving_.fetch_add(bytes) + bytes <= board_.limit_) return;
  throw Error(fmt::format("more than {} is arriving at once", mebibytes(board_.limit_)),
              raise_limit);
}

void Board::publish(Frame frame) {
  const std::string name = frame.name();
  check_size(name, frame.bytes());
  frame.arrived = Clock::now();
  std::shared_ptr<const Frame> before;  // it is freed after the lock
  {
    const std::scoped_lock lock(mutex_);
    make_room(name, frame.bytes());
    std::shared_ptr<const Frame>& place = newest_[name];
    frame.born = place ? place->born : ++births_;
    frame.interval = place ? interval_between(*place, frame) : 0;
    before = std::exchange(place, std::make_shared<const Frame>(std::move(frame)));
    if (held_ && !held_->emplace(name, place).second) return;
    copy_.reset();
  }
  wake_();
}

void Board::make_room(const std::string& name, std::size_t bytes) {
  std::vector<const Frame*> spare;
  std::size_t names = 1;
  for (const auto& [other, frame] : newest_) {
    if (other == name) continue;
    bytes += frame->bytes();
    ++names;
    if (!kept_.contains(other)) spare.push_back(frame.get());
  }
  std::vector<std::string> leaving;
  while (bytes > limit_ || names > most_names) {
    if (spare.empty()) {
      throw Error(fmt::format("{:?} does not fit in {} beside the live arrays that the script uses",
                              name, mebibytes(limit_)),
                  raise_limit);
    }
    const auto stalest = std::ranges::min_element(spare, {}, &Frame::arrived);
    bytes -= (*stalest)->bytes();
    --names;
    leaving.push_back((*stalest)->name());
    spare.erase(stalest);
  }
  for (const std::string& other : leaving) {
    erase(other);
    remark_ = {fmt::format("Dropped {:?} to make room for {:?}", other, name), false};
  }
}

void Board::erase(const std::string& name) {
  newest_.erase(name);
  if (held_) held_->erase(name);
  copy_.reset();
}

void Board::remove(const std::string& name) {
  {
    const std::scoped_lock lock(mutex_);
    erase(name);
  }
  wake_();
}

void Board::keep(std::set<std::string> names) {
  const std::scoped_lock lock(mutex_);
  kept_ = std::move(names);
}

std::shared_ptr<const Frames> Board::frames() const {
  const std::scoped_lock lock(mutex_);
  if (!copy_) copy_ = std::make_shared<const Frames>(held_ ? *held_ : newest_);
  return copy_;
}

std::shared_ptr<const Frame> Board::newest(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  const auto found = newest_.find(name);
  return found == newest_.end() ? nullptr : found->second;
}

void Board::hold(std::optional<Frames> frames) {
  {
    const std::scoped_lock lock(mutex_);
    held_ = std::move(frames);
    if (held_) held_->insert(newest_.begin(), newest_.end());
    copy_.reset();
  }
  wake_();
}

void Board::tell(Remark remark) {
  {
    const std::scoped_lock lock(mutex_);
    remark_ = std::move(remark);
  }
  wake_();
}

std::optional<Remark> Board::take_remark() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(remark_, {});
}

}  // namespace texelscope::link
