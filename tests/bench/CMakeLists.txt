find_package(benchmark CONFIG QUIET)
sheaf_require("${benchmark_FOUND}" libbenchmark-dev)
find_package(Eigen3 CONFIG QUIET)
sheaf_require("${Eigen3_FOUND}" libeigen3-dev)

# Each program, bench_<name>, calls libsheaf as a user does. The peers get the compiler's best code for this CPU.
add_custom_target(benchmarks)
function(add_benchmark name)
  add_executable(bench_${name} ${ARGN})
  target_include_directories(bench_${name} PRIVATE ..)
  target_compile_options(bench_${name} PRIVATE -march=native)
  target_link_libraries(bench_${name} PRIVATE sheaf hwy::hwy hwy::hwy_contrib TBB::tbb benchmark::benchmark_main)
  add_dependencies(benchmarks bench_${name})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_benchmark(${name} ${source})
endforeach()

file(GLOB sources CONFIGURE_DEPENDS matrices/*.cpp)
add_benchmark(matrices ${sources})
target_link_libraries(bench_matrices PRIVATE Eigen3::Eigen ${CMAKE_DL_LIBS})
# These peers need test no root or complex product for an error, and their sums may vectorise.
set_source_files_properties(matrices/eigen_real.cpp matrices/eigen_complex.cpp matrices/unrolled.cpp PROPERTIES
  COMPILE_OPTIONS -ffast-math)
