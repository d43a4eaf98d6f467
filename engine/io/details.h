// What a file says about itself, besides its values.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "engine/core/script.h"

namespace texelscope::io {

/// A rectangle of pixels, as stored: before any turning upright.
struct Window {
  std::int64_t x = 0;
  std::int64_t y = 0;
  std::int64_t width = 0;
  std::int64_t height = 0;
  bool operator==(const Window&) const = default;
};

struct Details {
  std::string format;                   // "png", "openexr", "npy", "csv", "cube"...
  std::vector<std::string> names = {};  // of an image's channels or a table's columns
  int pages = 1;
  int bits = 0;                            // of a sample in the file, where fewer than its type's
  int orientation = 1;                     // the EXIF code that was undone
  std::optional<Window> data_window = {};  // what was loaded
  std::optional<Window> display_window = {};
  /// A look-up table's lowest and highest input.
  std::optional<std::array<std::array<double, 3>, 2>> domain = {};
};

struct Loaded {
  Asset asset;
  Details details;
};

/// `load`, with the details; for a glob, those of its first file.
Loaded load_with_details(const std::filesystem::path& path, int page = 0);

}  // namespace texelscope::io
