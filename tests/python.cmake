# The Python module, from the build folder. `.ci/run wheel` runs the same tests on the wheel.
if(TARGET texelscope_python)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  add_test(NAME python COMMAND Python::Interpreter -B -m pytest -q -rs -p no:cacheprovider tests/python
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(python PROPERTIES ENVIRONMENT
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python;TEXELSCOPE_BUILD=${PROJECT_BINARY_DIR}")
endif()
