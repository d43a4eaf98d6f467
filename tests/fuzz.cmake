# tests/fuzz/run builds the fuzzers. This target only gives clang-tidy their compile commands.
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*.cpp)
add_library(texelscope_fuzzers OBJECT EXCLUDE_FROM_ALL ${fuzzers})
target_link_libraries(texelscope_fuzzers PRIVATE texelscope_core)
