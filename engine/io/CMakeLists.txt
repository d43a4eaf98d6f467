texelscope_layer(io ${CMAKE_CURRENT_SOURCE_DIR} texelscope_core ${CMAKE_DL_LIBS})
if(NOT TEXELSCOPE_SANITIZE)
  set_source_files_properties(samples.cpp PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)
endif()
