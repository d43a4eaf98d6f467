find_package(OpenImageIO REQUIRED)
find_library(WEBP_LIBRARY webp REQUIRED)

texelscope_layer(io . texelscope_core)
target_link_libraries(texelscope_io PRIVATE OpenImageIO::OpenImageIO ${WEBP_LIBRARY})
if(NOT TEXELSCOPE_SANITIZE)
  set_source_files_properties(samples.cpp PROPERTIES COMPILE_OPTIONS -O3)
endif()
