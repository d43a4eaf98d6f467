// An entry is a checksum and then a cubin. Reading one renews it; the stalest go when it is full.
#include "engine/cuda/kernel_cache.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "engine/core/files.h"

namespace texelscope::cuda {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t digest_size = 32;
constexpr std::string_view extension = ".kernel";

std::string digest(std::string_view bytes) {
  const auto hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace

fs::path KernelCache::default_folder() {
  const auto variable = [](const char* name) {
    return fs::path(std::getenv(name) ? std::getenv(name) : "");
  };
  if (auto own = variable("TEXELSCOPE_CACHE_DIR"); !own.empty()) return own;
  const auto shared = variable("XDG_CACHE_HOME");
  return (shared.empty() ? variable("HOME") / ".cache" : shared) / "texelscope/kernels";
}

KernelCache::KernelCache(fs::path folder, std::uintmax_t byte_limit)
    : folder_(std::move(folder)), byte_limit_(byte_limit) {}

fs::path KernelCache::path_of(const std::string& source, const std::string& architecture) const {
  static const std::string compiler = digest(compiler_identity());
  return folder_ / (digest(compiler + architecture + source) += extension);
}

std::optional<std::string> KernelCache::find(const std::string& source,
                                             const std::string& architecture) const {
  const fs::path path = path_of(source, architecture);
  std::error_code error;
  fs::last_write_time(path, fs::file_time_type::clock::now(), error);
  if (!fs::is_regular_file(path, error)) return std::nullopt;
  try {
    const std::string bytes = read_file(path);
    std::string cubin = bytes.substr(std::min(digest_size, bytes.size()));
    if (!cubin.empty() && bytes.starts_with(digest(cubin))) return cubin;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it will be compiled again
  }
  return std::nullopt;
}

KernelCache::Entry KernelCache::get(const std::string& source, const std::string& architecture,
                                    const std::stop_token& stop) const {
  if (auto cubin = find(source, architecture)) return {std::move(*cubin), false};
  Entry entry{compile(source, {architecture}, stop).cubin, true};
  try {
    fs::create_directories(folder_);
    replace_file(path_of(source, architecture), digest(entry.cubin) + entry.cubin);
    trim();
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the next run compiles too
  }
  return entry;
}

void KernelCache::trim() const {
  std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> entries;
  std::uintmax_t total = 0;
  for (const auto& file : fs::directory_iterator(folder_)) {
    if (file.path().extension() != extension) continue;
    total +=
        std::get<1>(entries.emplace_back(file.last_write_time(), file.file_size(), file.path()));
  }
  std::ranges::sort(entries);
  for (const auto& [time, size, path] : entries) {
    if (total <= byte_limit_) break;
    fs::remove(path);
    total -= size;
  }
}

}  // namespace texelscope::cuda
