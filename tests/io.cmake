if(NOT TEXELSCOPE_IMAGES)
  message(FATAL_ERROR "The tests need images: add -DTEXELSCOPE_TESTS=OFF")
endif()
find_package(OpenImageIO REQUIRED)
find_package(TIFF REQUIRED)
texelscope_tests(io FOLDERS io LIBRARIES texelscope_io OpenImageIO::OpenImageIO TIFF::TIFF
                                         ${jxl_library})
set_target_properties(io_tests PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
