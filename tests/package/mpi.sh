#!/usr/bin/env bash
# The MPI example prints the quantiles that a sort finds, on any number of ranks.
source "$(dirname "$0")/common.sh"
use_fresh_install

# Whole numbers from 2^23 on, whose low three bytes count up by one. No byte is 0, which awk cannot print.
count=400001
LC_ALL=C awk -v count=$count 'BEGIN {
  srand(1)
  for (i = 0; i < count; ++i) {
    low = 1 + int(255 * rand()); middle = 1 + int(255 * rand()); high = 1 + int(127 * rand())
    printf "%c%c%c%c", low, middle, high, 75 >"readings.f32"
    printf "%d\n", 8388608 + 65536 * high + 256 * middle + low
  }
}' | sort -n | awk 'NR == 4001 { print 0.01, $1 } NR == 200001 { print 0.5, $1 } NR == 396001 { print 0.99, $1 }' >sorted

mpicc -std=c99 -Wall -Wextra -Werror "$root/docs/examples/mpi/shards.c" $(pkg-config --cflags --libs sheaf) -o shards
export OMPI_MCA_btl=^tcp OMPI_MCA_oob_tcp_if_include=lo
for ranks in 1 3 4; do
  mpirun --allow-run-as-root --oversubscribe -n $ranks ./shards readings.f32 | diff sorted -
done
