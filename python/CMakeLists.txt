# The Python package. It is laid out in the build folder's python/ as it is when installed.
find_package(Python 3.12 REQUIRED COMPONENTS Interpreter Development.Module Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir COMMAND_ERROR_IS_FATAL ANY
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 2.12 CONFIG REQUIRED)

set(package ${PROJECT_BINARY_DIR}/python/texelscope)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(texelscope_python STABLE_ABI NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
target_link_libraries(texelscope_python PRIVATE texelscope_inspect)
target_compile_definitions(texelscope_python PRIVATE TEXELSCOPE_VERSION="${PROJECT_VERSION}")
target_link_options(texelscope_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(texelscope_python PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH_USE_LINK_PATH ON
  BUILD_RPATH ${PROJECT_BINARY_DIR})  # where the image module is
set_target_properties(nanobind-static-abi3 PROPERTIES UNITY_BUILD OFF)
if(SKBUILD)
  # A wheel brings its own C++ runtime, which is newer than most systems', and keeps it to itself.
  target_link_options(texelscope_python PRIVATE -static-libstdc++ -static-libgcc LINKER:--as-needed)
  target_sources(texelscope_python PRIVATE ../packaging/highway_targets.cpp)
else()  # only so that clang-tidy has its compile command
  add_library(texelscope_highway_targets OBJECT EXCLUDE_FROM_ALL ../packaging/highway_targets.cpp)
  target_link_libraries(texelscope_highway_targets PRIVATE texelscope_cpu)
endif()

file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS texelscope/*.py texelscope/*.pyi texelscope/py.typed)
foreach(file IN LISTS files)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()

set(site lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages)
if(SKBUILD)
  set(site .)
endif()
install(TARGETS texelscope_python LIBRARY DESTINATION ${site}/texelscope COMPONENT python)
install(FILES ${files} DESTINATION ${site}/texelscope COMPONENT python)
