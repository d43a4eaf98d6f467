find_package(OpenImageIO REQUIRED)
find_package(TIFF REQUIRED)
find_library(WEBP_LIBRARY webp REQUIRED)

texelscope_layer(io ${CMAKE_CURRENT_SOURCE_DIR} texelscope_core)
target_link_libraries(texelscope_io PRIVATE OpenImageIO::OpenImageIO TIFF::TIFF ${WEBP_LIBRARY})
# OpenImageIO configures fmt differently.
set_target_properties(texelscope_io PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
if(NOT TEXELSCOPE_SANITIZE)
  set_source_files_properties(samples.cpp PROPERTIES
  COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)
endif()
