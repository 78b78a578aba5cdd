"""
QR, determinants, SVD, solvers and quantiles over stacks of matrices shaped `(m, n, batch...)`; `k` is `min(m, n)`.

The matrix functions take real and complex floats as they are. They convert other numbers to floats, and read
`missing` as NaN.

The functions share their names with those of LinearAlgebra and Statistics, so none is exported. A `!` form
writes to its first arguments, where `nothing` skips an output and its work. Every function also takes:

- `threads = 0`: the most threads to keep busy; 0 is all CPUs.
- `lapack_threshold = -1`: matrices with `k` at or above it go to LAPACK; -1 takes the faster for each shape.
- `progress = nothing`: called as `progress(done, total)` at the start and about ten times a second, on
  the caller's task while the work goes on. An exception from it cancels the call and is thrown again.
"""
module Sheaf

using LinearAlgebra: Adjoint, Transpose

export SheafError

const libsheaf = "libsheaf.so.1"

include("long_ccall.jl")
include("declarations.jl")
include("operands.jl")
include("errors.jl")
include("progress.jl")
include("call.jl")
include("matrices.jl")
include("solvers.jl")
include("missing.jl")
include("quantile.jl")
include("series.jl")

"The version of libsheaf."
version() = (number = sheaf_version(); VersionNumber(number ÷ 10000, number ÷ 100 % 100, number % 100))

"One line with the version, the SIMD target, the BLAS build and the default number of threads."
runtime_info() = unsafe_string(sheaf_runtime_info())

end
