# Finds what sheaf stands on, and gathers it in the target sheaf_dependencies.
function(sheaf_require found debian_package)
  if(NOT found)
    message(FATAL_ERROR "sheaf needs ${debian_package} (its name on Debian). "
      "Install it, or run ./dev setup.")
  endif()
endfunction()

function(sheaf_require_version name found least)
  if(found VERSION_LESS least)
    message(FATAL_ERROR "${name} is too old: sheaf needs ${least} or later, and found ${found}.")
  endif()
endfunction()

# Joins with dots the numbers that follow `pattern` on the lines of a header.
function(sheaf_read_version result header pattern)
  file(STRINGS ${header} lines REGEX "${pattern} +[0-9]")
  list(TRANSFORM lines REPLACE ".* ([0-9][0-9.]*).*" "\\1")
  list(JOIN lines . version)
  set(${result} "${version}" PARENT_SCOPE)
endfunction()

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  sheaf_require_version(GCC ${CMAKE_CXX_COMPILER_VERSION} 12)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  sheaf_require_version(Clang ${CMAKE_CXX_COMPILER_VERSION} 14)
endif()

find_package(Threads REQUIRED)

# An old Highway has no CMake package at all, so its header tells the version. Newer ones keep it elsewhere.
find_path(SHEAF_HIGHWAY_INCLUDE hwy/highway.h)
if(SHEAF_HIGHWAY_INCLUDE)
  sheaf_read_version(version ${SHEAF_HIGHWAY_INCLUDE}/hwy/highway.h "#define HWY_(MAJOR|MINOR|PATCH)")
  if(version)
    sheaf_require_version(Highway ${version} 1.0.3)
  endif()
endif()
find_package(hwy CONFIG QUIET)
sheaf_require("${hwy_FOUND}" libhwy-dev)

if(SHEAF_BENCHMARKS) # for the peers' threads
  find_package(TBB CONFIG QUIET)
  sheaf_require("${TBB_FOUND}" libtbb-dev)
endif()
find_path(SHEAF_DLPACK_INCLUDE dlpack/dlpack.h)
sheaf_require("${SHEAF_DLPACK_INCLUDE}" libdlpack-dev)
sheaf_read_version(version ${SHEAF_DLPACK_INCLUDE}/dlpack/dlpack.h "#define DLPACK_VERSION")
if(version) # 60 means 0.6; from 1.0 on the macro is gone
  math(EXPR minor "${version} / 10")
  sheaf_require_version(DLPack 0.${minor} 0.6)
endif()

# Private copies keep sheaf and its host from changing each other's BLAS threads or binding each other's
# symbols. Of Debian's three OpenBLAS builds, only the pthread one is safe under concurrent calls and fork.
if(SHEAF_SHARED_BLAS)
  set(linkage SHARED)
  set(blas_runtime "")
else()
  set(linkage STATIC)
  set(blas_runtime -l:libgfortran.so.5 m) # the name without a version comes only with a Fortran compiler
endif()
find_library(SHEAF_OPENBLAS_${linkage} libopenblas${CMAKE_${linkage}_LIBRARY_SUFFIX} PATH_SUFFIXES openblas-pthread)
find_path(SHEAF_OPENBLAS_INCLUDE openblas_config.h PATH_SUFFIXES openblas-pthread openblas)
sheaf_require("${SHEAF_OPENBLAS_${linkage}}" libopenblas-pthread-dev)
sheaf_require("${SHEAF_OPENBLAS_INCLUDE}" libopenblas-pthread-dev)
sheaf_read_version(version ${SHEAF_OPENBLAS_INCLUDE}/openblas_config.h "OPENBLAS_VERSION . OpenBLAS")
sheaf_require_version(OpenBLAS "${version}" 0.3.21)
find_library(SHEAF_LAPACKE_${linkage} liblapacke${CMAKE_${linkage}_LIBRARY_SUFFIX})
find_path(SHEAF_LAPACKE_INCLUDE lapacke.h)
sheaf_require("${SHEAF_LAPACKE_${linkage}}" liblapacke-dev)

add_library(sheaf_lapack INTERFACE)
target_include_directories(sheaf_lapack SYSTEM INTERFACE ${SHEAF_OPENBLAS_INCLUDE} ${SHEAF_LAPACKE_INCLUDE})
target_link_libraries(sheaf_lapack INTERFACE
  ${SHEAF_LAPACKE_${linkage}} ${SHEAF_OPENBLAS_${linkage}} ${blas_runtime} Threads::Threads)

add_library(sheaf_dependencies INTERFACE)
target_include_directories(sheaf_dependencies SYSTEM INTERFACE ${SHEAF_DLPACK_INCLUDE})
target_link_libraries(sheaf_dependencies INTERFACE sheaf_lapack hwy::hwy ${CMAKE_DL_LIBS})
if(NOT SHEAF_SHARED_BLAS) # see src/lapack/private_blas.cpp
  target_link_options(sheaf_dependencies INTERFACE
    LINKER:--wrap=openblas_num_threads_env,--wrap=blas_memory_alloc,--wrap=blas_memory_free
    LINKER:--defsym=gotoblas_quit=keep_openblas_at_exit)
endif()
