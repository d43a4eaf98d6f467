# What the viewer does, apart from drawing: the script, its history, and background evaluation.
find_package(TBB REQUIRED)

texelscope_layer(document . texelscope_runtime texelscope_io texelscope_paths TBB::tbb)
set_source_files_properties(summary.cpp PROPERTIES
  COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)
