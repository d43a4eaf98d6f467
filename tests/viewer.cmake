if(NOT TEXELSCOPE_APP)
  return()
endif()

texelscope_tests(viewer FOLDERS document render ui LIBRARIES texelscope_ui)
add_dependencies(viewer_tests texelscope)
target_compile_definitions(viewer_tests PRIVATE TEXELSCOPE_PROGRAM="$<TARGET_FILE:texelscope>")

add_executable(live_bench bench/live.cpp)
target_link_libraries(live_bench PRIVATE texelscope_ui)
