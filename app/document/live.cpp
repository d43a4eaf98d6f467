#include "app/document/live.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/link/receiver.h"

namespace texelscope::document {
namespace {

struct RouteWords {
  const char *brief, *sentence;
};

RouteWords words_for(link::Route route) {
  switch (route) {
    case link::Route::gpu_memory: return {"GPU memory", "Its bytes never leave the GPU."};
    case link::Route::host_memory: return {"host memory", "It comes through shared host memory."};
    case link::Route::tev: return {"tev's protocol", "It comes as tev's packets."};
    case link::Route::socket: break;
  }
  return {"socket", "Its bytes come over the socket."};
}

const link::Frame* frame_in(const link::Frames& frames, const std::string& name) {
  const auto found = frames.find(name);
  return found == frames.end() ? nullptr : found->second.get();
}

std::string pace_of(const link::Frame& frame, bool paused) {
  if (paused) return "paused";
  if (frame.peer->gone) return "ended";
  if (frame.interval <= 0 || link::Clock::now() - frame.arrived > link::rest_after) return "idle";
  return fmt::format("{:.{}f}/s", 1 / frame.interval, frame.interval > 0.1 ? 1 : 0);
}

}  // namespace

Live::Live(std::function<void()> wake)
    : wake_(std::move(wake)), frames_(std::make_shared<link::Frames>()), taken_(frames_) {}

Live::~Live() = default;

void Live::listen(const link::Options& options, std::function<int()> cuda_device) {
  receiver_ = std::make_unique<link::Receiver>(options, wake_, std::move(cuda_device));
}

std::optional<Diagnostic> Live::obstacle() const {
  return receiver_ ? receiver_->obstacle() : std::nullopt;
}

std::optional<link::Remark> Live::poll() {
  if (!receiver_) return {};
  if (auto latest = receiver_->board().frames(); latest != frames_) {
    frames_ = std::move(latest);
    ++revision_;
  }
  return receiver_->board().take_remark();
}

const link::Frame* Live::find(const std::string& name) const { return frame_in(*frames_, name); }

LiveSource Live::source() const {
  return [frames = frames_, obstacle = obstacle()](const std::string& name) {
    if (obstacle && !frames->contains(name)) throw Error(*obstacle);
    return link::frame_named(*frames, name)->array;
  };
}

void Live::set_paused(bool paused) {
  paused_ = paused;
  if (receiver_) receiver_->board().hold(paused ? std::optional(*frames_) : std::nullopt);
}

void Live::forget(const std::string& name) { receiver_->board().remove(name); }

Live::Change Live::take_change(const std::optional<Names>& in_use) {
  if (!receiver_) return Change::none;
  const auto before = std::exchange(taken_, frames_);
  Names names = in_use.value_or(Names());
  if (in_use) {
    receiver_->board().keep(names);
  } else if (before != frames_) {
    for (const auto& frames : {before, frames_}) {
      for (const auto& entry : *frames) names.insert(entry.first);
    }
  }
  Change change = Change::none;
  for (const std::string& name : names) {
    const link::Frame *then = frame_in(*before, name), *now = find(name);
    if (then == now) continue;
    if (!then || !now || !link::is_same_kind(*then, *now)) return Change::kinds;
    change = Change::values;
  }
  return change;
}

std::string status_of(const link::Frame& frame, bool paused) {
  return fmt::format("{} · {} · {}", frame.peer->program, pace_of(frame, paused),
                     words_for(frame.route).brief);
}

std::string explain_status(const link::Frame& frame) {
  return fmt::format("{} is from {}, {}.\n{}{}", frame.name(), frame.peer->program,
                     frame.peer->details, words_for(frame.route).sentence,
                     frame.peer->gone ? "\nThe sender has gone, and this is its last frame." : "");
}

}  // namespace texelscope::document
