# Finds what sheaf stands on, and gathers it in the target sheaf_dependencies.
function(sheaf_require found debian_package)
  if(NOT found)
    message(FATAL_ERROR "sheaf needs ${debian_package} (its name on Debian and Ubuntu). "
      "Install it, or run ./dev setup.")
  endif()
endfunction()

find_package(Threads REQUIRED)
find_package(hwy CONFIG QUIET)
sheaf_require("${hwy_FOUND}" libhwy-dev)
if(SHEAF_BENCHMARKS) # for the peers' threads
  find_package(TBB CONFIG QUIET)
  sheaf_require("${TBB_FOUND}" libtbb-dev)
endif()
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

add_library(sheaf_dependencies INTERFACE)
target_include_directories(sheaf_dependencies SYSTEM INTERFACE ${SHEAF_DLPACK_INCLUDE})
target_link_libraries(sheaf_dependencies INTERFACE sheaf_lapack hwy::hwy)
# src/lapack/admission.cpp answers for OpenBLAS's environment, so that the private copy starts no threads.
target_link_options(sheaf_dependencies INTERFACE LINKER:--wrap=openblas_num_threads_env)
