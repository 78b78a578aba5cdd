find_package(benchmark CONFIG QUIET)
sheaf_require("${benchmark_FOUND}" libbenchmark-dev)
find_package(Eigen3 CONFIG QUIET)
sheaf_require("${Eigen3_FOUND}" libeigen3-dev)

# Each source is one program, bench_<name>. It calls libsheaf as a user does. The peers get an OpenBLAS of
# their own and the compiler's best code for this CPU.
add_custom_target(benchmarks)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(bench_${name} ${source})
  target_include_directories(bench_${name} PRIVATE ..)
  target_compile_options(bench_${name} PRIVATE -march=native)
  target_link_libraries(bench_${name} PRIVATE
    sheaf sheaf_lapack hwy::hwy hwy::hwy_contrib TBB::tbb Eigen3::Eigen benchmark::benchmark_main)
  add_dependencies(benchmarks bench_${name})
endforeach()
