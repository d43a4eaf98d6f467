# The tests whose subjects share work between threads, and need no Vulkan, as one program for TSan.
if(TEXELSCOPE_SANITIZE AND TEXELSCOPE_SANITIZERS STREQUAL thread)
  texelscope_tests(threads FOLDERS runtime document link LIBRARIES texelscope_document)
endif()
