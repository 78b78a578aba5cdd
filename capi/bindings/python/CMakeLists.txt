# The compiled part of the wheel: the extension module, and a copy of libsheaf beside it.
cmake_minimum_required(VERSION 3.22)
project(sheaf_python LANGUAGES C)

set(SHEAF_PREFIX "" CACHE PATH "An installed sheaf to take the library from; without one, it is built")

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
Python_add_library(_native MODULE native.c)
set_target_properties(_native PROPERTIES SUFFIX .abi3.so)

if(NOT SHEAF_PREFIX)
  set(SHEAF_PREFIX ${PROJECT_BINARY_DIR}/prefix)
  include(ExternalProject)
  ExternalProject_Add(library SOURCE_DIR ${PROJECT_SOURCE_DIR}/../../.. USES_TERMINAL_BUILD ON
    CMAKE_ARGS -DCMAKE_INSTALL_PREFIX=${SHEAF_PREFIX} -DCMAKE_INSTALL_LIBDIR=lib
      -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}
    BUILD_BYPRODUCTS ${SHEAF_PREFIX}/lib/libsheaf.so.1)
  add_dependencies(_native library)
endif()

target_compile_options(_native PRIVATE -Wall -Wextra)
target_include_directories(_native PRIVATE ${SHEAF_PREFIX}/include)
target_link_libraries(_native PRIVATE ${SHEAF_PREFIX}/lib/libsheaf.so.1)
# An RPATH, unlike a RUNPATH, wins over another libsheaf in LD_LIBRARY_PATH.
set_target_properties(_native PROPERTIES INSTALL_RPATH $ORIGIN)
target_link_options(_native PRIVATE LINKER:--disable-new-dtags)
add_custom_command(TARGET _native POST_BUILD
  COMMAND ${CMAKE_STRIP} -o ${PROJECT_BINARY_DIR}/libsheaf.so.1 ${SHEAF_PREFIX}/lib/libsheaf.so.1)

install(TARGETS _native DESTINATION sheaf)
install(PROGRAMS ${PROJECT_BINARY_DIR}/libsheaf.so.1 DESTINATION sheaf)
install(DIRECTORY ${SHEAF_PREFIX}/share/doc/sheaf/ DESTINATION ${SKBUILD_METADATA_DIR}/licenses OPTIONAL)
