# The link's sender. It is kept as a file a job, and installed as one header that can be copied alone.
set(parts protocol.h system.h driver.h gather.h buffers.h shelf.h line.h sender.h arrays.h show.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${parts})

set(whole "// texelscope::show, which is declared and described at the end of this file.\n#pragma once\n")
foreach(part IN LISTS parts)
  file(READ ${part} text)
  string(REGEX REPLACE "#pragma once\n|(#include \"[a-z]+\\.h\"\n)+\n" "" text "${text}")
  string(APPEND whole "\n${text}")
endforeach()
set(header ${CMAKE_CURRENT_BINARY_DIR}/include/texelscope/show.h)
file(CONFIGURE OUTPUT ${header} CONTENT "@whole@" @ONLY)

add_library(texelscope_show INTERFACE)
target_include_directories(texelscope_show INTERFACE ${CMAKE_CURRENT_BINARY_DIR}/include)
install(FILES ${header} DESTINATION include/texelscope)
