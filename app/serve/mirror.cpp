#include "app/serve/mirror.h"

#include <algorithm>
#include <cstring>

#include "app/serve/codecs.h"
#include "engine/core/threads.h"

namespace texelscope::serve {
namespace {

constexpr int tile = 64;  // pixels a side
// In tiles. Typing and hovering stay under the first, so text does not flicker. The second bounds
// how long a refinement can hold up the next movement.
constexpr int small_change = 24, most_refined = 96;
constexpr std::chrono::milliseconds stillness(150);

}  // namespace

std::vector<Patch> Mirror::update(std::span<const std::uint8_t> rgba, int width, int height,
                                  Time now, int quality) {
  const bool resized = width != width_ || height != height_;
  if (resized) {
    width_ = width;
    height_ = height;
    columns_ = (width + tile - 1) / tile;
    rows_ = (height + tile - 1) / tile;
    frame_.resize(rgba.size());
    lossy_since_.assign(static_cast<std::size_t>(columns_) * rows_, {});
  }

  std::vector<Need> needs = take_changes(rgba, resized);
  const bool large = std::ranges::count(needs, Need::exact) > small_change;
  int refined = 0;
  for (std::size_t i = 0; i < needs.size(); ++i) {
    std::optional<Time>& since = lossy_since_[i];
    if (needs[i] == Need::exact && large) {
      needs[i] = Need::lossy;
      since = now;
    } else if (needs[i] == Need::exact || (since && now >= *since + stillness &&
                                           ++refined <= (large ? small_change : most_refined))) {
      needs[i] = Need::exact;
      since.reset();
    }
  }

  std::vector<Patch> patches = patches_for(needs);
  parallel_for(patches.size(), [&](std::size_t i) {
    Patch& patch = patches[i];
    const Pixels pixels{&frame_[4 * (static_cast<std::size_t>(patch.y) * width_ + patch.x)],
                        patch.width, patch.height, 4 * width_};
    patch.bytes = patch.lossy ? to_jpeg(pixels, quality) : to_png(pixels);
  });
  return patches;
}

std::vector<Mirror::Need> Mirror::take_changes(std::span<const std::uint8_t> rgba, bool all) {
  std::vector<Need> needs(lossy_since_.size(), all ? Need::exact : Need::nothing);
  parallel_for(rows_, [&](int row) {
    for (int y = row * tile; y < std::min((row + 1) * tile, height_); ++y) {
      for (int column = 0; column < columns_; ++column) {
        const std::size_t at = 4 * (static_cast<std::size_t>(y) * width_ + column * tile);
        const std::size_t bytes = 4 * std::min(tile, width_ - column * tile);
        Need& need = needs[row * columns_ + column];
        if (need == Need::nothing && std::memcmp(&frame_[at], &rgba[at], bytes) == 0) continue;
        need = Need::exact;
        std::memcpy(&frame_[at], &rgba[at], bytes);
      }
    }
  });
  return needs;
}

std::vector<Patch> Mirror::patches_for(const std::vector<Need>& needs) const {
  std::vector<Patch> patches;
  for (int row = 0; row < rows_; ++row) {
    const Need* of_row = &needs[row * columns_];
    for (int first = 0, end = 0; first < columns_; first = end) {
      while (end < columns_ && of_row[end] == of_row[first]) ++end;
      if (of_row[first] == Need::nothing) continue;
      const int x = first * tile, y = row * tile;
      patches.push_back({x, y, std::min(end * tile, width_) - x, std::min(tile, height_ - y),
                         of_row[first] == Need::lossy});
    }
  }
  return patches;
}

std::optional<Mirror::Time> Mirror::next_refinement() const {
  std::optional<Time> next;
  for (const std::optional<Time>& since : lossy_since_) {
    if (since) next = std::min(next.value_or(Time::max()), *since + stillness);
  }
  return next;
}

}  // namespace texelscope::serve
