# `texelscope serve`: the viewer, drawn off screen and shown in a browser.
find_package(libjpeg-turbo REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(png_library png16 REQUIRED)
# Only its header: the package's target would load OpenSSL at each start, for a loopback server.
find_path(httplib_folder httplib.h REQUIRED)

texelscope_layer(serve . texelscope_ui libjpeg-turbo::turbojpeg ${png_library}
                 nlohmann_json::nlohmann_json)
target_include_directories(texelscope_serve SYSTEM PRIVATE ${httplib_folder})
# These are mostly a library's code, on short messages; unoptimised they build in half the time.
set_source_files_properties(server.cpp messages.cpp PROPERTIES
  COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)

file(GLOB page CONFIGURE_DEPENDS page/*)
texelscope_embed(texelscope_serve page_files ${page} ${PROJECT_SOURCE_DIR}/packaging/texelscope.svg)
