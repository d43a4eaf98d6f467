cmake_minimum_required(VERSION 3.20)
project(enlarge LANGUAGES CXX)

find_package(texelscope 0.1 REQUIRED)
add_executable(enlarge enlarge.cpp)
target_link_libraries(enlarge PRIVATE texelscope::texelscope)

find_package(CUDAToolkit)
if(CUDAToolkit_FOUND)
  add_executable(own_stream own_stream.cpp)
  target_link_libraries(own_stream PRIVATE texelscope::texelscope CUDA::cudart_static)
endif()
