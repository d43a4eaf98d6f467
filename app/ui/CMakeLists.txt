# The viewer's window and its panels.
find_package(glfw3 REQUIRED)
find_package(imgui REQUIRED)
find_package(implot REQUIRED)

texelscope_layer(ui . texelscope_document texelscope_render texelscope_inspect implot::implot glfw)
target_compile_definitions(texelscope_ui PUBLIC GLFW_INCLUDE_NONE IMGUI_DEFINE_MATH_OPERATORS)

foreach(font Ubuntu-R Ubuntu-M SourceCodePro-Regular)
  find_file(font_${font} ${font}.ttf PATH_SUFFIXES fonts REQUIRED)
  list(APPEND fonts ${font_${font}})
endforeach()
texelscope_embed(texelscope_ui font_files ${fonts})
