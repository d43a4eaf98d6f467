// Compiled kernels on disk, by a hash of their source and options.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <stop_token>
#include <string>

#include "engine/cuda/nvrtc.h"

namespace texelscope::cuda {

/// Safe to share between threads and processes. A folder that cannot be written only costs time.
class KernelCache {
 public:
  /// $TEXELSCOPE_CACHE_DIR, else texelscope/kernels under the user's cache folder.
  static std::filesystem::path default_folder();

  explicit KernelCache(std::filesystem::path folder = default_folder(),
                       std::uintmax_t byte_limit = std::uintmax_t{256} << 20);

  struct Entry {
    std::string cubin;
    bool compiled = false;  // it was absent or damaged
  };
  Entry get(const std::string& source, const std::string& architecture,
            const std::stop_token& stop = {}) const;
  /// The cubin, if it is there and whole.
  std::optional<std::string> find(const std::string& source, const std::string& architecture) const;

 private:
  std::filesystem::path path_of(const std::string& source, const std::string& architecture) const;
  void trim() const;

  std::filesystem::path folder_;
  std::uintmax_t byte_limit_;
};

}  // namespace texelscope::cuda
