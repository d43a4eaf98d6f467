# The engine, a layer a folder. Each layer may include only what it links.
find_package(fmt REQUIRED)

texelscope_layer(core core fmt::fmt)
add_subdirectory(io)
