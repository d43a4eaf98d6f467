# The link: the viewer's end alone, and then real senders with a served viewer.
if(NOT TEXELSCOPE_APP)
  return()
endif()

texelscope_tests(link FOLDERS link LIBRARIES texelscope_document)

# As its users build it: an older standard, the one header, and no library.
add_executable(link_host_sender link/senders/host.cpp)
target_link_libraries(link_host_sender PRIVATE texelscope_show)
set_target_properties(link_host_sender PROPERTIES CXX_STANDARD 17)

add_executable(link_bench bench/link.cpp)
target_link_libraries(link_bench PRIVATE texelscope_ui CUDA::cudart_static)

if(TARGET texelscope_python)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  add_test(NAME link_programs COMMAND Python::Interpreter -B -m unittest discover -s tests/link
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(link_programs PROPERTIES ENVIRONMENT TEXELSCOPE_BUILD=${PROJECT_BINARY_DIR}
    ENVIRONMENT_MODIFICATION
    "PYTHONPATH=path_list_prepend:${PROJECT_BINARY_DIR}/python:${PROJECT_SOURCE_DIR}/tests/serve")
endif()
