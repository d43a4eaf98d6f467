# The engine, a layer a folder. Each layer may include only what it links.
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
find_package(hwy REQUIRED)
find_package(sleef REQUIRED)
find_package(TBB REQUIRED)
find_package(CUDAToolkit 13 REQUIRED)

texelscope_layer(core core fmt::fmt)
texelscope_layer(graph graph texelscope_core)
texelscope_layer(language language texelscope_graph Threads::Threads)
texelscope_layer(compiler compiler texelscope_graph)
add_subdirectory(io)

texelscope_layer(cpu cpu texelscope_compiler hwy::hwy sleef::sleef TBB::tbb)
texelscope_hot(texelscope_cpu)
# These work a point at a time, so -O3 would only make them slow to compile.
set_source_files_properties(cpu/presets.cpp cpu/antialias.cpp PROPERTIES
                            COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O1>)

texelscope_layer(cuda cuda texelscope_compiler CUDA::cudart_static CUDA::nvrtc TBB::tbb)
target_compile_definitions(texelscope_cuda PRIVATE XXH_INLINE_ALL)
file(GLOB kernel_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.h)
texelscope_embed(texelscope_cuda kernel_headers ${kernel_headers})
# NVRTC opens its builtins by name, and would not find them on our run path. It does find a
# library that is already loaded.
find_library(NVRTC_BUILTINS nvrtc-builtins HINTS ${CUDAToolkit_LIBRARY_DIR} REQUIRED)
target_link_libraries(texelscope_cuda PUBLIC -Wl,--push-state,--no-as-needed ${NVRTC_BUILTINS}
                                             -Wl,--pop-state)

texelscope_layer(runtime runtime texelscope_language texelscope_cpu texelscope_cuda texelscope_io)
add_subdirectory(inspect)
if(TEXELSCOPE_IMAGES)
  add_subdirectory(images)
endif()
