# Explaining a pixel, matching someone's conventions, and showing and exporting the kernels.
texelscope_layer(inspect ${CMAKE_CURRENT_SOURCE_DIR} texelscope_runtime)
set(here ${CMAKE_CURRENT_SOURCE_DIR})
texelscope_embed(texelscope_inspect listing_page_files ${here}/listing.css ${here}/listing.js)
texelscope_embed(texelscope_inspect launch_support_files ${here}/launch_memory.cuh
                 ${here}/launch_textures.cuh)
if(NOT TEXELSCOPE_SANITIZE)
  set_source_files_properties(reference.cpp PROPERTIES
  COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)
endif()
