# The program: the command line and the viewer.

# The libraries come from one environment, so any of them tells where it is.
find_package(fmt REQUIRED)
file(REAL_PATH ${fmt_DIR}/../../.. build_prefix)
add_library(texelscope_paths STATIC paths.cpp)
target_include_directories(texelscope_paths PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(texelscope_paths PRIVATE
  TEXELSCOPE_SOURCE_ASSETS="${PROJECT_SOURCE_DIR}/assets" TEXELSCOPE_BUILD_PREFIX="${build_prefix}")

add_subdirectory(link)
add_subdirectory(render)
add_subdirectory(document)
add_subdirectory(ui)
add_subdirectory(serve)
add_subdirectory(cli)

add_executable(texelscope main.cpp)
target_link_libraries(texelscope PRIVATE texelscope_cli)
