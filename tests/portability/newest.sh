#!/usr/bin/env bash
# Builds and tests with conda-forge's current Clang, Highway, Catch2 and OpenBLAS, the last one shared.
# Arguments go to CMake.
source "$(dirname "$0")/common.sh"
require micromamba micromamba
prefix=$PWD/build-newest/prefix

[[ -d $prefix ]] ||
  micromamba create -y -q -p "$prefix" -c conda-forge clangxx libhwy catch2 dlpack 'openblas=*=*pthreads*'

# conda-forge's OpenBLAS holds LAPACKE too.
cmake --preset default -B build-newest -DCMAKE_PREFIX_PATH="$prefix" -DSHEAF_BENCHMARKS=OFF \
  -DCMAKE_C_COMPILER="$prefix/bin/clang" -DCMAKE_CXX_COMPILER="$prefix/bin/clang++" \
  -DSHEAF_SHARED_BLAS=ON -DSHEAF_LAPACKE_SHARED="$prefix/lib/libopenblas.so" "$@"
cmake --build build-newest -- -k 0
ctest --test-dir build-newest --output-on-failure -E examples
