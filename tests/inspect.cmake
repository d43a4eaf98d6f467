texelscope_tests(inspect FOLDERS inspect LIBRARIES texelscope_inspect ${CMAKE_DL_LIBS})
