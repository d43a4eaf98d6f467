# The image codecs, as a module that engine/io/image_module.cpp opens when it first needs one.
find_package(OpenImageIO REQUIRED)
find_package(OpenJPEG REQUIRED)
find_package(TIFF REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(texelscope_images MODULE ${sources})
target_link_libraries(texelscope_images PRIVATE texelscope_io OpenImageIO::OpenImageIO openjp2
                                                TIFF::TIFF)
foreach(name gif heif jxl jxl_threads webp webpdemux)
  find_library(${name}_library ${name} REQUIRED)
  target_link_libraries(texelscope_images PRIVATE ${${name}_library})
endforeach()
# It has its own hidden copy of the layers that it links, and needs no symbol from what opens it.
target_link_options(texelscope_images PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(texelscope_images PROPERTIES
  OUTPUT_NAME texelscope-images-${PROJECT_VERSION} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  CXX_VISIBILITY_PRESET hidden INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS texelscope_images LIBRARY DESTINATION lib)

target_compile_definitions(texelscope_io PRIVATE
  TEXELSCOPE_IMAGE_MODULE="$<TARGET_FILE_NAME:texelscope_images>")
# So that building any program builds the module too.
add_dependencies(texelscope_runtime texelscope_images)
