# The program and the installed library, used from outside as people use them.
if(TARGET texelscope)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  foreach(part cli install serve)
    add_test(NAME ${part} COMMAND Python::Interpreter -B -m unittest discover -s tests/${part}
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${part} PROPERTIES ENVIRONMENT TEXELSCOPE_BUILD=${PROJECT_BINARY_DIR})
  endforeach()

  # Only so that clang-tidy has the examples' compile commands.
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/engine ${PROJECT_BINARY_DIR}/include/texelscope SYMBOLIC)
  add_library(texelscope_example OBJECT EXCLUDE_FROM_ALL ../docs/example/enlarge.cpp
                                                         ../docs/example/own_stream.cpp)
  target_include_directories(texelscope_example PRIVATE ${PROJECT_BINARY_DIR}/include)
  target_link_libraries(texelscope_example PRIVATE CUDA::toolkit)
endif()
