// What a user could call instead of sheaf, on F64 or C128 matrices.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "bench/matrices/work.h"

namespace sheaf::bench {

// Computes the results of the matrices [begin, end). It is empty for a case that the peer does not take.
using Loop = std::function<void(const Work& work, int64_t begin, int64_t end)>;

struct Peer {
  std::string name;
  Loop loop;
};

template <class T>
Loop eigen_loop(const Case& job);
Loop unrolled_loop(const Case& job);

// OpenBLAS and MKL, from the folder that SHEAF_BENCH_LAPACKS names. Their own threads take a single matrix.
std::vector<Peer> lapack_peers(const Case& job);

}  // namespace sheaf::bench
