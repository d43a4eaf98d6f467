// `sample` with a `like` preset, a point at a time.
#include "kernels/presets.h"

#include <stdexcept>

#include "engine/cpu/lanes.h"
#include "kernels/texture_unit.h"

namespace texelscope::cpu {
namespace {

using kernels::Filter;
using kernels::Like;

template <Like L, int N, class T>
void sample_with(const SampleBlock& block, int lanes) {
  using Value = std::conditional_t<std::is_same_v<T, double>, double, float>;
  using Coord = std::conditional_t<L == Like::scipy, double,
                                   std::conditional_t<L == Like::torch, Value, float>>;
  sample_lanes<T, Value, Coord>(block, lanes, [&](const auto& source, auto at, int /*lane*/) {
    if constexpr (L == Like::cuda) {
      return kernels::sample_like_cuda(block.sampler, source, at);
    } else {
      return kernels::sample_like<L, N>(block.sampler, source, at);
    }
  });
}

template <class T>
bool is_stored_as(DType type) {
  const bool whole = std::is_integral_v<T>;
  return size_of(type) == sizeof(T) && is_integer(type) == whole &&
         is_signed(type) == (whole && std::is_signed_v<T>);
}

template <Like L, class T>
Sample for_filter(Filter filter) {
  if constexpr (L == Like::cuda) {
    return sample_with<L, 0, T>;
  } else {
    return filter == Filter::nearest  ? sample_with<L, 1, T>
           : filter == Filter::linear ? sample_with<L, 2, T>
                                      : sample_with<L, 4, T>;
  }
}

// `Types` are those that engine/language/sample_presets.cpp lets through.
template <Like L, class... Types>
Sample among(const SampleBlock& block) {
  Sample found = nullptr;
  ((found = is_stored_as<Types>(block.stored) ? for_filter<L, Types>(block.sampler.filter) : found),
   ...);
  if (!found) throw std::logic_error("a preset was given a type that it lacks");
  return found;
}

Sample choose(const SampleBlock& block) {
  using kernels::float16, kernels::int16, kernels::int8, kernels::uint16, kernels::uint8;
  switch (block.sampler.like) {
    case Like::cuda:
      return among<Like::cuda, uint8, int8, uint16, int16, float16, float, double>(block);
    case Like::opencv: return among<Like::opencv, uint8, int8, uint16, int16, float, double>(block);
    case Like::torch: return among<Like::torch, uint8, uint16, float16, float, double>(block);
    case Like::scipy: return among<Like::scipy, uint8, int8, uint16, int16, float, double>(block);
    default: return among<Like::cvcuda, uint8, float16, float>(block);
  }
}

}  // namespace

Sample find_preset_sample() {
  return [](const SampleBlock& block, int lanes) { choose(block)(block, lanes); };
}

}  // namespace texelscope::cpu
