#!/usr/bin/env bash
# The MPI example writes the same bits on three ranks as on one.
source "$(dirname "$0")/common.sh"
use_fresh_install

matrices=10007
LC_ALL=C awk -v doubles=$((64 * matrices)) 'BEGIN {
  srand(1)
  for (i = 0; i < doubles; ++i) printf "123456%c%c", 224 + int(32 * rand()), rand() < 0.5 ? 63 : 191
}' >matrices.f64

mpicc -std=c99 -Wall -Wextra -Werror "$root/docs/examples/mpi/shards.c" $(pkg-config --cflags --libs sheaf) -o shards
export OMPI_MCA_btl=^tcp OMPI_MCA_oob_tcp_if_include=lo
for ranks in 1 3; do
  mpirun --allow-run-as-root --oversubscribe -n $ranks ./shards matrices.f64 values-$ranks.f64
done
cmp values-1.f64 values-3.f64
# Each matrix has a row of positive singular values, from the largest down.
od -An -v -tfD -w64 values-3.f64 | awk -v rows=$matrices '$1 > $8 && $8 > 0 { ++good } END { exit good != rows }'
