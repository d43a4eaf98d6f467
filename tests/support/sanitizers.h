// Unoptimised and under ASan, the engine is some fifty times slower, so long tests do less there.
#pragma once

namespace texelscope::test {

#ifdef __SANITIZE_ADDRESS__
inline constexpr bool sanitized = true;
#else
inline constexpr bool sanitized = false;
#endif

}  // namespace texelscope::test
