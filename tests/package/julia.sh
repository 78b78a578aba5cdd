#!/usr/bin/env bash
# Tests the Julia package, then runs the README's example on the committed one, from a git URL.
source "$(dirname "$0")/common.sh"
source "$root/tests/package/toolchains.sh"

julia --project=julia --threads=2 --depwarn=error --warn-overwrite=yes julia/test/runtests.jl

julia --project=user -e 'using Pkg; Pkg.add(url=ARGS[1], subdir="capi/bindings/julia")' "$(committed_url)"
code_block julia julia/README.md >example.jl
julia --project=user example.jl | diff - <(code_block text julia/README.md)
