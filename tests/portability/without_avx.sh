#!/usr/bin/env bash
# Runs the default build's tests under qemu on x86-64 CPUs without AVX: one with SSE4, and one without.
source "$(dirname "$0")/common.sh"
require qemu-x86_64 qemu-user

cmake --preset default
cmake --build build --target "${programs[@]}"
for cpu in Westmere Conroe; do
  echo "==== $cpu"
  run_programs build qemu-x86_64 -cpu "$cpu"
done
