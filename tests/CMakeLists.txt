find_package(Catch2 CONFIG QUIET)
sheaf_require("${Catch2_FOUND}" catch2)

add_library(sheaf_test_support INTERFACE)
target_include_directories(sheaf_test_support INTERFACE .)
target_link_libraries(sheaf_test_support INTERFACE
  sheaf_objects $<TARGET_OBJECTS:sheaf_objects> Catch2::Catch2WithMain)
# Tests spend their time in the library, and compile much faster this way.
target_compile_options(sheaf_test_support INTERFACE -O1)

# The exact answers, and the judges that hold results to them. It links nothing, and is the one part of the tests
# that is worth optimising.
file(GLOB oracle_sources CONFIGURE_DEPENDS oracle/*.cpp)
add_library(sheaf_test_oracle STATIC ${oracle_sources})
target_include_directories(sheaf_test_oracle PUBLIC .)
target_link_libraries(sheaf_test_oracle PRIVATE sheaf_settings)
target_compile_options(sheaf_test_oracle PRIVATE -O2)

# Each folder with *_test.cpp files is one program, test_<folder>. Its link_options.txt, if it has one, holds
# options such as -Wl,--wrap=symbol, one a line.
file(GLOB test_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
list(TRANSFORM test_files REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  file(GLOB link_options CONFIGURE_DEPENDS ${folder}/link_options.txt)
  add_executable(test_${folder} ${sources})
  target_link_libraries(test_${folder} PRIVATE sheaf_test_support sheaf_test_oracle)
  if(link_options)
    target_link_options(test_${folder} PRIVATE @${link_options})
    set_target_properties(test_${folder} PROPERTIES LINK_DEPENDS ${link_options})
  endif()
  add_test(NAME ${folder} COMMAND test_${folder})
endforeach()

add_executable(test_c c/known_values.c)
set_target_properties(test_c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(test_c PRIVATE -Wpedantic)
target_link_libraries(test_c PRIVATE sheaf)
add_test(NAME c COMMAND test_c)

# Each host is a process of its own. This one has the system's shared OpenBLAS, as NumPy or Julia would.
find_library(SHEAF_OPENBLAS_SHARED openblas PATH_SUFFIXES openblas-pthread)
add_executable(host hosts/host.cpp hosts/process.cpp hosts/threads.cpp)
target_include_directories(host PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_include_directories(host SYSTEM PRIVATE ${SHEAF_OPENBLAS_INCLUDE})
target_compile_options(host PRIVATE -O1)
target_link_libraries(host PRIVATE sheaf ${SHEAF_OPENBLAS_SHARED} ${CMAKE_DL_LIBS} Threads::Threads)
foreach(scenario fork exit exit_during_lapack own_openblas float_mode traps address_cap
    many_callers teams limits idle_workers no_threads one_cpu pinned_main openmp)
  add_test(NAME host_${scenario} COMMAND host ${scenario})
endforeach()
# These load the library with dlopen.
foreach(name plugin starved)
  add_executable(${name}_host hosts/${name}_host.c)
  target_include_directories(${name}_host PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(${name}_host PRIVATE SHARED_BLAS=$<BOOL:${SHEAF_SHARED_BLAS}>)
  target_link_libraries(${name}_host PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)
  add_test(NAME host_${name} COMMAND ${name}_host $<TARGET_FILE:sheaf>)
endforeach()

set_tests_properties(core host_teams PROPERTIES LABELS concurrent)
set_tests_properties(capi PROPERTIES ENVIRONMENT ASAN_OPTIONS=allocator_may_return_null=1)
# The sanitizers reserve more address space than the cap allows, their allocator does not survive a fork, and
# their check for leaks needs the user who began the process.
set_tests_properties(host_address_cap host_starved host_fork host_limits host_openmp host_no_threads
  PROPERTIES LABELS unsanitized)

if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
  add_executable(fuzz_calls fuzz/calls.cpp fuzz/draw.cpp fuzz/matrices.cpp fuzz/quantiles.cpp)
  target_include_directories(fuzz_calls PRIVATE .)
  target_link_libraries(fuzz_calls PRIVATE sheaf_objects sheaf_test_oracle -fsanitize=fuzzer)
endif()

# Scripts that use an installed sheaf. Those in a group need more tools, and run only with `ctest -C <group>`.
add_test(NAME examples COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/examples.sh ${PROJECT_BINARY_DIR})
add_test(NAME old_dependencies COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/old_dependencies.sh ${PROJECT_BINARY_DIR})
set_tests_properties(examples old_dependencies PROPERTIES LABELS unsanitized)
function(add_script_group group)
  foreach(script IN LISTS ARGN)
    add_test(NAME ${script} CONFIGURATIONS ${group}
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/${script}.sh ${PROJECT_BINARY_DIR})
    set_tests_properties(${script} PROPERTIES LABELS ${group})
  endforeach()
endfunction()
add_script_group(package fetch_content archives abi mpi)
add_script_group(bindings julia rust go declarations)
