#!/usr/bin/env bash
# Times each operation from C and from each binding. timing.c describes the cases.
source "$(dirname "$0")/common.sh"
source "$root/tests/package/toolchains.sh"
use_debian_crates

(cd rust && cargo build --quiet --release --example timing)
(cd go && go build -o ../go-timing ./internal/timing)
julia --project=julia -e 'using Sheaf'

# The languages take turns, so that a slow spell of the machine does not fall on one alone.
for _ in 1 2 3; do
  run_c "$root/tests/package/timing.c" >>C
  target/release/examples/timing >>Rust
  ./go-timing >>Go
  julia --project=julia julia/bench/timing.jl >>Julia
done

awk '
  { size = $2 == 1 ? "small" : "large"; key = FILENAME SUBSEP $1 SUBSEP size }
  !(key in best) || $3 < best[key] { best[key] = $3 }
  !seen[$1]++ { names[++count] = $1 }
  END {
    printf "%-12s%-32s%s\n", "", "  one (ns)", "  100,000 (C in us, others over C)"
    printf "%-12s", ""
    for (i = 0; i < 8; ++i) printf "%8s", ARGV[1 + i % 4]
    for (row = 1; row <= count; ++row) {
      printf "\n%-12s", name = names[row]
      for (i = 1; i <= 4; ++i) printf "%8d", best[ARGV[i], name, "small"]
      printf "%8.0f", best["C", name, "large"] / 1000
      for (i = 2; i <= 4; ++i) printf "%8.2f", best[ARGV[i], name, "large"] / best["C", name, "large"]
    }
    print "\n"
  }' C Rust Go Julia

./go-timing peers
julia --project=julia julia/bench/timing.jl peers
