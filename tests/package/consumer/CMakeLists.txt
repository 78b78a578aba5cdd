# A user's project. It fetches sheaf if SHEAF_URL is set, and otherwise finds it installed.
cmake_minimum_required(VERSION 3.22)
project(consumer C)

if(SHEAF_URL)
  include(FetchContent)
  FetchContent_Declare(sheaf GIT_REPOSITORY ${SHEAF_URL} GIT_TAG main)
  FetchContent_MakeAvailable(sheaf)
else()
  find_package(sheaf 1.0 REQUIRED)
endif()

add_executable(job known_values.c)
target_link_libraries(job PRIVATE sheaf::sheaf)
