// What a page's canvas holds, and the patches that bring it up to date.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace texelscope::serve {

struct Patch {
  int x = 0, y = 0, width = 0, height = 0;
  bool lossy = false;
  std::string bytes = {};  // a JPEG file if lossy, and else a PNG
};

/// A large change goes lossy, and each part of it goes again exactly once it has kept still.
class Mirror {
 public:
  using Time = std::chrono::steady_clock::time_point;

  /// Takes the page to be sent the patches that this returns. `rgba` has dense rows. `quality` is
  /// JPEG's.
  std::vector<Patch> update(std::span<const std::uint8_t> rgba, int width, int height, Time now,
                            int quality);
  /// When an unchanged frame would next give patches. Nothing, if the page has every pixel exactly.
  std::optional<Time> next_refinement() const;
  int width() const { return width_; }
  int height() const { return height_; }

 private:
  enum class Need : char { nothing, exact, lossy };

  /// Copies the tiles that differ, and marks them as needing an exact patch.
  std::vector<Need> take_changes(std::span<const std::uint8_t> rgba, bool all);
  /// One for each run of tiles along a row that have the same need.
  std::vector<Patch> patches_for(const std::vector<Need>& needs) const;

  int width_ = 0, height_ = 0, columns_ = 0, rows_ = 0;
  std::vector<std::uint8_t> frame_;
  std::vector<std::optional<Time>> lossy_since_;  // for each tile
};

}  // namespace texelscope::serve
