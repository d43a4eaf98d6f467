# Vulkan: the device, pictures shared with CUDA, their statistics, and drawing a frame.
find_package(Vulkan REQUIRED COMPONENTS glslc)
find_package(imgui REQUIRED)
find_package(glm REQUIRED)

texelscope_layer(render . texelscope_cuda texelscope_document texelscope_paths imgui::imgui
                 glm::glm-header-only Vulkan::Vulkan)
set_source_files_properties(summariser.cpp texels.cpp PROPERTIES
  COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)

set(shader ${PROJECT_SOURCE_DIR}/shaders/canvas.comp)
set(spirv ${CMAKE_CURRENT_BINARY_DIR}/canvas.spv)
add_custom_command(OUTPUT ${spirv} DEPENDS ${shader}
                   COMMAND Vulkan::glslc -O -Werror --target-env=vulkan1.2 ${shader} -o ${spirv})
target_sources(texelscope_render PRIVATE ${spirv})
texelscope_embed(texelscope_render shader_files ${spirv})
