#!/usr/bin/env bash
# CMake names a dependency that is too old.
source "$(dirname "$0")/common.sh"

# refuses VARIABLE HEADER TEXT MESSAGE
refuses() {
  mkdir -p "$(dirname "$1/$2")"
  printf "$3" >"$1/$2"
  if cmake -S "$root" -B build -G Ninja -U 'SHEAF_*' -D "$1=$work/$1" >log 2>&1; then exit 1; fi
  grep -F "$4" log
}

refuses SHEAF_OPENBLAS_INCLUDE openblas_config.h '#define OPENBLAS_VERSION " OpenBLAS 0.3.9 "\n' \
  'OpenBLAS is too old: sheaf needs 0.3.21 or later, and found 0.3.9.'
refuses SHEAF_HIGHWAY_INCLUDE hwy/highway.h '#define HWY_MAJOR 0\n#define HWY_MINOR 16\n#define HWY_PATCH 0\n' \
  'Highway is too old: sheaf needs 1.0.3 or later, and found 0.16.0.'
refuses SHEAF_DLPACK_INCLUDE dlpack/dlpack.h '#define DLPACK_VERSION 050\n' \
  'DLPack is too old: sheaf needs 0.6 or later, and found 0.5.'
