find_package(OpenImageIO REQUIRED)
find_package(TIFF REQUIRED)
texelscope_tests(io FOLDERS io LIBRARIES texelscope_io OpenImageIO::OpenImageIO TIFF::TIFF)
set_target_properties(io_tests PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
