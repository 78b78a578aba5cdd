# Prints the best time, in nanoseconds, of the SVD of stacks of 3x3 matrices. With the argument `peers`,
# times Sheaf beside loops over LinearAlgebra and Statistics instead.
using LinearAlgebra, Printf, Sheaf, Statistics

function best_seconds(f, calls=1)
    f()
    best, begun = Inf, time()
    while time() - begun < 0.5
        best = min(best, @elapsed(foreach(_ -> f(), 1:calls)) / calls)
    end
    return best
end

function beside_c()
    for count in (1, 1000, 100_000)
        A = permutedims(reshape([Float64(i^2 % 1009) for i in 0:9count-1], 3, 3, count), (2, 1, 3))
        U, S, V = similar(A), zeros(3, count), similar(A)
        @printf "%12.0f" 1e9best_seconds(() -> Sheaf.svd!(U, S, V, A), 1 + 2000 ÷ count)
    end
    println()
end

function beside_peers()
    A, X = randn(3, 3, 100_000), randn(100, 100_000)
    for (name, ours, theirs) in (
        ("svd", () -> Sheaf.svd(A), () -> map(svd, eachslice(A; dims=3))),
        ("qr", () -> Sheaf.qr(A), () -> map(qr, eachslice(A; dims=3))),
        ("det", () -> Sheaf.det(A), () -> map(det, eachslice(A; dims=3))),
        ("quantile", () -> Sheaf.quantile(X, 0.5; dims=1), () -> map(x -> quantile(x, 0.5), eachcol(X))),
    )
        @printf "%-9s Sheaf %8.2f ms   over slices %8.2f ms\n" name 1e3best_seconds(ours) 1e3best_seconds(theirs)
    end
end

ARGS == ["peers"] ? beside_peers() : beside_c()
