// A few large blocks wait to be used again. Small ones are quick enough to allocate anew.
#include "engine/cpu/pool.h"

#include <algorithm>

namespace texelscope::cpu {
namespace {

constexpr std::size_t smallest_kept = 1 << 17;
constexpr std::size_t most_blocks = 8;
constexpr std::size_t most_bytes = 1 << 30;

}  // namespace

void Pool::Idle::add(Tensor block) {
  const std::scoped_lock lock(mutex);
  bytes += blocks.emplace_front(std::move(block)).bytes();
  while (blocks.size() > most_blocks || bytes > std::min(most_bytes, host_memory() / 16)) {
    bytes -= blocks.back().bytes();
    blocks.pop_back();
  }
}

std::shared_ptr<Storage> Pool::take(std::size_t bytes) {
  const auto fresh = [&] { return Tensor({static_cast<std::int64_t>(bytes)}, "", DType::uint8); };
  if (bytes < smallest_kept) return fresh().storage();
  std::list<Tensor> taken;
  {
    const std::scoped_lock lock(idle_->mutex);
    const auto fitting = std::ranges::find_if(idle_->blocks, [&](const Tensor& block) {
      return block.bytes() >= bytes && block.bytes() <= bytes + bytes / 4;
    });
    if (fitting != idle_->blocks.end()) {
      idle_->bytes -= fitting->bytes();
      taken.splice(taken.end(), idle_->blocks, fitting);
    }
  }
  const Tensor block = taken.empty() ? fresh() : taken.front();
  return {block.storage().get(), [block, idle = std::weak_ptr(idle_)](Storage*) {
            if (const auto pool = idle.lock()) pool->add(block);
          }};
}

}  // namespace texelscope::cpu
