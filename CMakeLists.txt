cmake_minimum_required(VERSION 3.22)
project(sheaf VERSION 1.0.0 LANGUAGES C CXX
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

# ---- Dependencies ----

function(sheaf_require found debian_package)
  if(NOT found)
    message(FATAL_ERROR "sheaf needs ${debian_package} (its name on Debian and Ubuntu). "
      "Install it, or run ./dev setup.")
  endif()
endfunction()

find_package(Threads REQUIRED)
find_package(hwy CONFIG QUIET)
sheaf_require("${hwy_FOUND}" libhwy-dev)
find_package(TBB CONFIG QUIET)
sheaf_require("${TBB_FOUND}" libtbb-dev)
find_path(SHEAF_DLPACK_INCLUDE dlpack/dlpack.h)
sheaf_require("${SHEAF_DLPACK_INCLUDE}" libdlpack-dev)

# Private copies keep sheaf and its host from changing each other's BLAS threads or binding each other's
# symbols. Of Debian's three OpenBLAS builds, only the pthread one is safe under concurrent calls and fork.
if(SHEAF_SHARED_BLAS)
  set(linkage SHARED)
  set(blas_runtime "")
else()
  set(linkage STATIC)
  set(blas_runtime gfortran m)
endif()
find_library(SHEAF_OPENBLAS_${linkage} libopenblas${CMAKE_${linkage}_LIBRARY_SUFFIX} PATH_SUFFIXES openblas-pthread)
find_path(SHEAF_OPENBLAS_INCLUDE openblas_config.h PATH_SUFFIXES openblas-pthread openblas)
sheaf_require("${SHEAF_OPENBLAS_${linkage}}" libopenblas-pthread-dev)
find_library(SHEAF_LAPACKE_${linkage} liblapacke${CMAKE_${linkage}_LIBRARY_SUFFIX})
find_path(SHEAF_LAPACKE_INCLUDE lapacke.h)
sheaf_require("${SHEAF_LAPACKE_${linkage}}" liblapacke-dev)

add_library(sheaf_lapack INTERFACE)
target_include_directories(sheaf_lapack SYSTEM INTERFACE ${SHEAF_OPENBLAS_INCLUDE} ${SHEAF_LAPACKE_INCLUDE})
target_link_libraries(sheaf_lapack INTERFACE
  ${SHEAF_LAPACKE_${linkage}} ${SHEAF_OPENBLAS_${linkage}} ${blas_runtime} Threads::Threads)

# ---- The library ----

# The tests link these objects too, to reach what libsheaf hides.
file(GLOB sources CONFIGURE_DEPENDS src/*/*.cpp capi/*.cpp)
add_library(sheaf_objects OBJECT ${sources})
set_target_properties(sheaf_objects PROPERTIES POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(sheaf_objects PUBLIC include src)
target_include_directories(sheaf_objects SYSTEM PUBLIC ${SHEAF_DLPACK_INCLUDE})
target_link_libraries(sheaf_objects PUBLIC sheaf_lapack hwy::hwy hwy::hwy_contrib TBB::tbb)
# Kernels fuse a multiply and an add only where they say so: the same bits depend on it.
target_compile_options(sheaf_objects
  PUBLIC -ffp-contract=off -fno-math-errno "-DHWY_DISABLED_TARGETS=~(${SHEAF_SIMD_TARGETS}|HWY_EMU128|HWY_SCALAR)"
  PRIVATE -fno-semantic-interposition $<$<CONFIG:>:-O3 -DNDEBUG>)
target_compile_definitions(sheaf_objects PUBLIC $<$<BOOL:${SHEAF_SHARED_BLAS}>:SHEAF_SHARED_BLAS>)
# Every arm64 CPU has NEON. This turns off Highway's run-time choice there, whose target attribute (for AES,
# which sheaf does not use) keeps GCC from inlining the kernels' constructors.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  target_compile_definitions(sheaf_objects PUBLIC TOOLCHAIN_MISS_SYS_AUXV_H)
endif()
# The ABI check reads the signatures from the debug information.
file(GLOB entry_points capi/*.cpp)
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
# src/lapack/admission.cpp answers for OpenBLAS's environment, so that the private copy starts no threads.
target_link_options(sheaf_objects INTERFACE LINKER:--wrap=openblas_num_threads_env)

include(pkgconfig/install.cmake)
if(SHEAF_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(SHEAF_BENCHMARKS)
  add_subdirectory(tests/bench EXCLUDE_FROM_ALL)
endif()
