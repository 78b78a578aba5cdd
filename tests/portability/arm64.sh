#!/usr/bin/env bash
# Cross-compiles against Debian's arm64 packages and runs the tests under qemu. Arguments go to CMake.
source "$(dirname "$0")/common.sh"
require aarch64-linux-gnu-g++ g++-aarch64-linux-gnu
require qemu-aarch64 qemu-user
root=$PWD/build-arm64/root
libraries=$root/usr/lib/aarch64-linux-gnu

unpack arm64 "$root" libopenblas-pthread-dev libopenblas0-pthread liblapacke-dev libgfortran5 libhwy-dev libhwy1 \
  libdlpack-dev catch2

cmake --preset default -B build-arm64 -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
  -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ -DSHEAF_BENCHMARKS=OFF \
  -DCMAKE_FIND_ROOT_PATH="$root" -DCMAKE_FIND_ROOT_PATH_MODE_{INCLUDE,LIBRARY,PACKAGE}=ONLY \
  -DCMAKE_{EXE,SHARED}_LINKER_FLAGS="-L$libraries -Wl,-rpath-link,$libraries" "$@"
cmake --build build-arm64 --target "${programs[@]}" -- -k 0
emulator=(qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH="$libraries")
run_programs build-arm64 "${emulator[@]}" -cpu neoverse-n1
# sheaf takes NEON there too, but the C library and OpenBLAS choose for themselves.
echo "==== 512-bit SVE"
programs=(test_c test_fuzz)
run_programs build-arm64 "${emulator[@]}" -cpu max,sve512=on,pauth=off
