find_package(Catch2 CONFIG QUIET)
sheaf_require("${Catch2_FOUND}" catch2)

add_library(sheaf_test_support INTERFACE)
target_include_directories(sheaf_test_support INTERFACE .)
target_link_libraries(sheaf_test_support INTERFACE
  sheaf_objects $<TARGET_OBJECTS:sheaf_objects> Catch2::Catch2WithMain)
# Tests spend their time in the library, and compile much faster this way.
target_compile_options(sheaf_test_support INTERFACE -O1)

# Each folder with *_test.cpp files is one program, test_<folder>. Its link_options.txt, if it has one, holds
# options such as -Wl,--wrap=symbol, one a line.
file(GLOB test_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
list(TRANSFORM test_files REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  file(GLOB link_options CONFIGURE_DEPENDS ${folder}/link_options.txt)
  add_executable(test_${folder} ${sources})
  target_link_libraries(test_${folder} PRIVATE sheaf_test_support)
  if(link_options)
    target_link_options(test_${folder} PRIVATE @${link_options})
    set_target_properties(test_${folder} PROPERTIES LINK_DEPENDS ${link_options})
  endif()
  add_test(NAME ${folder} COMMAND test_${folder})
endforeach()
