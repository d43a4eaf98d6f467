texelscope_tests(engine FOLDERS language compiler cuda runtime LIBRARIES texelscope_runtime)
