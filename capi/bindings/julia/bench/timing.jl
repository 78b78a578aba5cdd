# Times each operation; tests/package/timing.c describes the cases and the output. With the argument `peers`,
# times Sheaf beside loops over LinearAlgebra and Statistics instead.
using LinearAlgebra, Printf, Sheaf, Statistics

function best_seconds(f::F, calls=1, limit=0.2) where {F}
    f()
    best, begun = Inf, time()
    while time() - begun < limit
        best = min(best, @elapsed(foreach(_ -> f(), 1:calls)) / calls)
    end
    return best
end

function beside_c(count, limit)
    series, labels = [Float64(i^3 % 1009 + 1) for i in 0:9count-1], repeat(1:count; inner=9)
    A, B = permutedims(reshape(series, 3, 3, count), (2, 1, 3)), reshape(series[1:3count], 3, 1, count)
    left, right, X, S, p = zero(A), zero(A), zero(B), zeros(3, count), zeros(Int, 3, count)
    rows, dets, logs, medians, smooth = reshape(series, 9, count), zeros(count), zeros(count), zeros(count), zero(series)
    run(f, name) = @printf "%s %d %.0f\n" name count 1e9best_seconds(f, 1 + 200 ÷ count, limit)
    run(() -> Sheaf.qr!(left, right, A), "qr")
    run(() -> Sheaf.qr_pivoted!(left, right, p, A), "qr_pivoted")
    run(() -> Sheaf.det!(dets, A), "det")
    run(() -> Sheaf.logabsdet!(logs, dets, A), "slogdet")
    run(() -> Sheaf.svd!(left, S, right, A), "svd")
    run(() -> Sheaf.solve!(X, A, B), "solve")
    run(() -> Sheaf.inv!(left, A), "inverse")
    run(() -> Sheaf.lstsq!(X, nothing, nothing, A, B), "lstsq")
    run(() -> Sheaf.pinv!(left, A), "pinv")
    run(() -> Sheaf.polar!(left, right, A), "polar")
    run(() -> Sheaf.quantile!(medians, rows, 0.5; dims=1, keepdims=false), "quantile")
    run(() -> Sheaf.quantile!(medians, rows, 0.5; dims=1, keepdims=false, weights=rows), "weighted")
    run(() -> Sheaf.quantile_rolling!(smooth, series, 0.5; before=4, after=4), "rolling")
    run(() -> Sheaf.quantile_grouped!(medians, series, labels, 0.5), "grouped")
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

ARGS == ["peers"] ? beside_peers() : foreach(beside_c, (1, 100_000), (0.02, 0.2))
