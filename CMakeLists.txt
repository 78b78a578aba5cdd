cmake_minimum_required(VERSION 3.22)
project(sheaf VERSION 1.1.0 LANGUAGES C CXX
  DESCRIPTION "QR, determinants, SVD and quantiles over stacks of matrices")

option(SHEAF_SHARED_BLAS "Link the system's shared OpenBLAS and LAPACKE, not private copies" OFF)
option(SHEAF_WERROR "Make warnings errors" OFF)
option(SHEAF_TESTS "Build the tests" OFF)
option(SHEAF_BENCHMARKS "Offer the target `benchmarks`" OFF)
# A list of the targets to keep, because newer Highways add targets whose names older ones lack. The bit
# after HWY_NEON is NEON without AES.
set(SHEAF_SIMD_TARGETS "HWY_AVX3|HWY_AVX2|HWY_SSE4|HWY_NEON|HWY_NEON<<1" CACHE STRING
  "The Highway targets to build beside the portable one")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
add_compile_options(-Wall -Wextra $<$<BOOL:${SHEAF_WERROR}>:-Werror>)

include(pkgconfig/dependencies.cmake)

# ---- The library ----

# Kernels fuse a multiply and an add only where they say so: the same bits depend on it.
add_library(sheaf_settings INTERFACE)
target_include_directories(sheaf_settings INTERFACE include src)
target_link_libraries(sheaf_settings INTERFACE sheaf_dependencies)
target_compile_options(sheaf_settings INTERFACE
  -ffp-contract=off -fno-math-errno "-DHWY_DISABLED_TARGETS=~(${SHEAF_SIMD_TARGETS}|HWY_EMU128|HWY_SCALAR)")
target_compile_definitions(sheaf_settings INTERFACE $<$<BOOL:${SHEAF_SHARED_BLAS}>:SHEAF_SHARED_BLAS>)
# The portable kernels must take Highway's one-lane target, as they do by default before GCC 12.3. Its emulated vectors
# give 0 for a division by zero, and a finite float for an infinite double.
if(NOT (CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12.3))
  target_compile_definitions(sheaf_settings INTERFACE HWY_BROKEN_EMU128=1)
endif()

# The lane kernels are compiled apart for real and for complex elements; see src/simd/dispatch.h.
file(GLOB lane_sources CONFIGURE_DEPENDS src/*/lanes/*.cpp)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
file(GLOB entry_points CONFIGURE_DEPENDS capi/*.cpp)
add_library(sheaf_complex_lanes OBJECT ${lane_sources})
target_compile_definitions(sheaf_complex_lanes PRIVATE SHEAF_COMPLEX_LANES)
set_source_files_properties(${lane_sources} PROPERTIES COMPILE_DEFINITIONS SHEAF_LANES)
# The tests link these objects too, to reach what libsheaf hides.
add_library(sheaf_objects OBJECT ${sources} ${entry_points})
target_link_libraries(sheaf_objects INTERFACE $<TARGET_OBJECTS:sheaf_complex_lanes>)
foreach(objects sheaf_objects sheaf_complex_lanes)
  set_target_properties(${objects} PROPERTIES POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON)
  target_link_libraries(${objects} PUBLIC sheaf_settings)
  target_compile_options(${objects} PRIVATE -fno-semantic-interposition $<$<CONFIG:>:-O3 -DNDEBUG>)
endforeach()
# Every arm64 CPU has NEON. This turns off Highway's run-time choice there, whose target attribute (for AES,
# which sheaf does not use) keeps GCC from inlining the kernels' constructors.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  target_compile_definitions(sheaf_settings INTERFACE TOOLCHAIN_MISS_SYS_AUXV_H)
endif()
# The ABI check reads the signatures from the debug information.
set_source_files_properties(${entry_points} PROPERTIES COMPILE_OPTIONS -g)
set_source_files_properties(capi/library.cpp PROPERTIES COMPILE_DEFINITIONS
  "SHEAF_MAJOR=${PROJECT_VERSION_MAJOR};SHEAF_MINOR=${PROJECT_VERSION_MINOR};SHEAF_PATCH=${PROJECT_VERSION_PATCH}")

add_library(sheaf SHARED)
add_library(sheaf::sheaf ALIAS sheaf)
target_include_directories(sheaf INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(sheaf PRIVATE sheaf_objects)
set_target_properties(sheaf PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  LINK_DEPENDS ${PROJECT_SOURCE_DIR}/capi/sheaf.map)
# nodelete: worker threads outlive a dlclose, so their code must stay mapped.
target_link_options(sheaf PRIVATE
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/capi/sheaf.map LINKER:--exclude-libs,ALL LINKER:-z,nodelete
  $<$<NOT:$<CONFIG:Sanitize>>:LINKER:--no-undefined>)

include(pkgconfig/install.cmake)
if(SHEAF_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(SHEAF_BENCHMARKS)
  add_subdirectory(tests/bench EXCLUDE_FROM_ALL)
endif()
