#!/usr/bin/env bash
# Times the same SVD from C and from each binding.
source "$(dirname "$0")/common.sh"
source "$root/tests/package/toolchains.sh"

(cd rust && cargo build --quiet --release --example timing)
(cd go && go build -o ../go-timing ./internal/timing)
julia --project=julia -e 'using Sheaf'

printf '%-6s%12s%12s%12s   (nanoseconds for this many 3x3 matrices)\n' '' 1 1000 100000
printf '%-6s' C && run_c "$root/tests/package/timing.c"
printf '%-6s' Rust && target/release/examples/timing
printf '%-6s' Go && ./go-timing
printf '%-6s' Julia && julia --project=julia julia/bench/timing.jl
julia --project=julia julia/bench/timing.jl peers
