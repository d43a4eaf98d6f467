# One test program for each part; the folders mirror the source.
find_package(GTest REQUIRED)
find_package(CUDAToolkit REQUIRED)  # tests use its runtime, as the engine's callers do

texelscope_layer(test_support support texelscope_runtime GTest::gmock GTest::gmock_main
                 CUDA::cudart_static)
target_compile_options(texelscope_test_support PRIVATE -O0)
texelscope_precompile(test_header <gmock/gmock.h>)
target_link_libraries(test_header PRIVATE GTest::gmock)
target_compile_options(test_header PRIVATE -O0)
target_precompile_headers(texelscope_test_support REUSE_FROM test_header)

file(GLOB parts CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/*.cmake)
foreach(part IN LISTS parts)
  include(${part})
endforeach()
