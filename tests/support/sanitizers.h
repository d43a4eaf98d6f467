// Unoptimised and under a sanitizer, the engine is some fifty times slower, so long tests do less
// there.
#pragma once

namespace texelscope::test {

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool sanitized = true;
#else
inline constexpr bool sanitized = false;
#endif

}  // namespace texelscope::test
