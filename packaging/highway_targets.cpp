// The two functions that the engine takes from Highway's library, for the wheel. That library needs
// a newer libgcc than manylinux promises.
#include "engine/cpu/targets.h"

#include <hwy/targets.h>

namespace hwy {

std::int64_t SupportedTargets() {
  // Highway's AVX2 code may use all of x86-64-v3, and these two besides.
  const bool avx2 = __builtin_cpu_supports("x86-64-v3") && __builtin_cpu_supports("aes") &&
                    __builtin_cpu_supports("pclmul");
  const bool avx512 = avx2 && __builtin_cpu_supports("x86-64-v4");
  return HWY_STATIC_TARGET | (avx2 ? HWY_AVX2 : 0) | (avx512 ? HWY_AVX3 : 0);
}

ChosenTarget& GetChosenTarget() {
  static ChosenTarget chosen;
  return chosen;
}

}  // namespace hwy
