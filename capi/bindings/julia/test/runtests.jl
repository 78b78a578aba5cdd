using LinearAlgebra, Random, Sheaf, Statistics, Test

Random.seed!(1)
const blas_before = (BLAS.get_num_threads(), string(BLAS.get_config()))

@testset "Sheaf" begin
    @testset "$T matrices of size $((m, n))" for T in (Float32, ComplexF64), (m, n) in ((3, 3), (5, 2), (2, 5), (70, 70))
        A = randn(T, m, n, 2, 3)
        Q, R = Sheaf.qr(A)
        pivoted = Sheaf.qr_pivoted(A; complete=true, positive=true)
        U, S, V = Sheaf.svd(A)
        for i in CartesianIndices((2, 3))
            a = A[:, :, i]
            @test R[:, :, i] ≈ qr(a).R
            @test Q[:, :, i] * R[:, :, i] ≈ a
            @test pivoted.Q[:, :, i] * pivoted.R[:, :, i] ≈ a[:, pivoted.p[:, i]]
            @test all(>=(0) ∘ real, diag(pivoted.R[:, :, i]))
            @test S[:, i] ≈ svdvals(a)
            @test U[:, :, i] * Diagonal(S[:, i]) * V[:, :, i]' ≈ a
        end
        @test size(Sheaf.svd(A; transposed=true).V) == (min(m, n), n, 2, 3)
        @test size.(values(Sheaf.svd(A; full=true)), 2) == (m, 2, n)
    end

    @testset "determinants and signs" begin
        A = randn(4, 4, 2, 3)
        expected = map(det, eachslice(A; dims=(3, 4)))
        @test Sheaf.det(A) ≈ expected
        @test Sheaf.det(A; threads=1, lapack_threshold=0) ≈ expected
        logabs, signs = Sheaf.logabsdet(A)
        @test signs .* exp.(logabs) ≈ expected
        @test Sheaf.det(Float16[2 0; 0 3]) === Float16(6)
        @test Sheaf.det([1 0; 0 1e-20]; flush_singular=true) == 0
        @test Sheaf.svdvals([3.0 8; 4 -6]; rotations=true) ≈ [10, -5]
        @test Sheaf.svd([3.0 8; 4 -6]; fix_signs=true).U ≈ [0.8 0.6; -0.6 0.8]
    end

    @testset "complex numbers" begin
        A = randn(ComplexF32, 3, 3)
        logabs, sign = Sheaf.logabsdet(A)
        @test logabs isa Float32 && sign * exp(logabs) ≈ det(A)
        @test Sheaf.det(A') ≈ conj(det(A)) && Sheaf.det(transpose(A)) ≈ det(A)
        @test_throws ArgumentError Sheaf.inv!(similar(A)', A)
    end

    @testset "solvers" begin
        A, tall, B, weights = randn(3, 3, 2), randn(5, 3, 2), randn(5, 2, 1, 4), rand(5, 2)
        dets, rank = zeros(2), zeros(Int, 2)
        X, Ainv, (U, P) = Sheaf.solve(A, B[1:3, :, :, :]), Sheaf.inv(A; dets), Sheaf.polar(tall)
        fit, pseudo = Sheaf.lstsq(tall, B; weights), Sheaf.pinv(tall; rank)
        @test size(X) == size(fit.X) == (3, 2, 2, 4) && fit.rank == fill(3, 2, 4) && rank == [3, 3]
        for i in 1:2
            a, t, b, root = A[:, :, i], tall[:, :, i], B[:, :, 1, 3], sqrt.(weights[:, i])
            @test X[:, :, i, 3] ≈ a \ b[1:3, :]
            @test Ainv[:, :, i] ≈ inv(a) && dets[i] ≈ det(a)
            @test fit.X[:, :, i, 3] ≈ (root .* t) \ (root .* b)
            @test fit.residual[:, i, 3] ≈ vec(sum(abs2, root .* (t * fit.X[:, :, i, 3] - b); dims=1))
            @test pseudo[:, :, i] ≈ pinv(t)
            @test U[:, :, i] * P[:, :, i] ≈ t && isposdef(P[:, :, i])
            @test det(Sheaf.polar(A; rotation=true).U[:, :, i]) ≈ 1
            @test Sheaf.solve(A, [1, 2im, 3])[:, i] ≈ a \ [1, 2im, 3]
        end
        @test Sheaf.pinv([1 0; 0 1e-3]; rtol=0.1) ≈ [1 0; 0 0]
        @test Sheaf.lstsq([1 0; 0 1e-3], [1, 1]; rtol=0.1).rank === 1
    end

    @testset "integers, Bool and missing" begin
        @test Sheaf.det([1 2; 3 4]) ≈ -2 && Sheaf.det([1 0; 0 2im]) ≈ 2im
        @test Sheaf.svdvals(trues(2, 2)) ≈ [2, 0] && Sheaf.inv([1//2;;]) == [2;;]
        @test isequal(Sheaf.det(reshape([2, missing], 1, 1, 2)), [2, NaN])
        X, residual, rank = Sheaf.lstsq(ones(Int, 4, 1), [1, missing, 5, 9]; skipnan=true, weights=(1:4) .< 4)
        @test X ≈ [3] && residual ≈ 8 && rank == 1

        @test Sheaf.quantile([1, 2, 9], 1; weights=[true, true, false]) == 2
        @test Sheaf.quantile([1, 2, 9], 0; weights=[1, 2, 9] .> 1) == 2
        @test Sheaf.quantile([true, false], 0.5) == 0.5
        gaps = [1 missing NaN missing; 3 4 6 NaN]
        @test isequal(Sheaf.quantile(gaps, 0.5; dims=1), [2 missing NaN missing])
        @test isequal(Sheaf.quantile(gaps, 0.5; dims=1, skipnan=true), [2 missing 6 missing])
        @test isequal(Sheaf.quantile(skipmissing(gaps), 0.5; dims=1), [2 4 NaN NaN])
        @test isequal(Sheaf.quantile(skipmissing(gaps), 0.5; dims=1, skipnan=true), [2 4 6 NaN])
        @test Sheaf.quantile([1, missing], 0.5) === missing && Sheaf.quantile([missing], 0.5) === missing
        @test Sheaf.quantile(skipmissing([1, missing, 2]), 0.5) === 1.5
        @test isequal(Sheaf.quantile_rolling([1, 3, missing, 5, 7], 0.5; before=1), [1, 2, missing, missing, 6])
        @test Sheaf.quantile_grouped(skipmissing([1, missing, 5, 7]), [1, 1, 2, missing], 0.5) == [1, 5]
    end

    @testset "windows and groups" begin
        X, labels = randn(3, 9), [2, 1, 0, 4, 2, 1, -3, 4, 2]
        rolling = Sheaf.quantile_rolling(X, [0.2, 0.5]; dims=2, before=2, after=1, min_count=3)
        @test rolling[2, 5, :] ≈ quantile(X[2, 3:6], [0.2, 0.5]) && all(isnan, rolling[:, 1, :])
        grouped = Sheaf.quantile_grouped(X, labels, [0.2, 0.5]; dims=2)
        @test size(grouped) == (3, 4, 2) && all(isnan, grouped[:, 3, :])
        @test all(grouped[2, group, :] ≈ quantile(X[2, labels .== group], [0.2, 0.5]) for group in (1, 2, 4))
        @test size(Sheaf.quantile_grouped(X, labels, 0.5; dims=2, groups=6)) == (3, 6)
        @test Sheaf.quantile_grouped!([0, 0], [2^60 + 1, 3, 9], UInt8[2, 1, 0], 0.5) == [3, 2^60 + 1]
    end

    @testset "views, in and out" begin
        A = randn(6, 6, 4)
        for B in (view(A, 5:-2:1, 2:3, :), PermutedDimsArray(A, (3, 1, 2)), A[:, 1:2, 1]', view(A, [1, 4], :, :))
            @test Sheaf.qr(B).R == Sheaf.qr(Array(B)).R
        end
        S = zeros(12, 4)
        Sheaf.svd!(nothing, view(S, 1:2:12, :), nothing, A)
        @test S[1:2:12, :] == Sheaf.svdvals(A) && iszero(S[2:2:12, :])
        into(S, A) = @allocated Sheaf.svd!(nothing, S, nothing, A)
        @test minimum(into(zeros(3, 1000), randn(3, 3, 1000)) for _ in 1:2) < 1000
    end

    @testset "quantiles" begin
        X = randn(7, 5, 4)
        @test Sheaf.quantile(X, 0.3) ≈ quantile(vec(X), 0.3)
        for dims in (1, 3, (1, 3), [2, 1])
            @test Sheaf.quantile(X, 0.3; dims) ≈ mapslices(x -> quantile(vec(x), 0.3), X; dims)
        end
        @test Sheaf.quantile(X, [0.9, 0.1]; dims=2, keepdims=false)[3, 2, :] ≈ quantile(X[3, :, 2], [0.9, 0.1])
        for (method, alpha, beta) in ((:hazen, 0.5, 0.5), (:weibull, 0, 0), (:median_unbiased, 1 / 3, 1 / 3))
            @test Sheaf.quantile(X, 0.3; method) ≈ quantile(vec(X), 0.3; alpha, beta)
        end
        @test Sheaf.quantile(1:4, (0, 0.5)) == [1, 2.5]
        @test isnan(Sheaf.quantile([1, NaN, 3], 0.5))
        @test Sheaf.quantile([1, NaN, 3], 0.5; skipnan=true) == 2
        @test Sheaf.quantile([1 4; 2 8; 9 6], 0.5; dims=1, weights=[1, 1, 5]) == [9 6]
        @test Sheaf.quantile!(fill(0), [2^60 + 1, 0, 2^61], 0.5; method=:lower)[] == 2^60 + 1
    end

    @testset "failures" begin
        A, z = zeros(3, 3, 4, 5), zeros
        @test_throws SheafError(:SHEAF_ERROR_SHAPE, "A: expected size (n, n, ...), got (2, 3, 4, 5)") Sheaf.det(z(2, 3, 4, 5))
        @test_throws "dets: expected size (4, 5), got (5, 4)" Sheaf.det!(z(5, 4), A)
        @test_throws "S: expected size (3, 4, 5), got (3,)" Sheaf.svd!(nothing, z(3), nothing, A)
        @test_throws "V: expected size (3, 3, 4, 5), got (3, 2, 4)" Sheaf.svd!(nothing, nothing, z(3, 2, 4), A)
        @test_throws "p: expected eltype Int64, got Float32" Sheaf.qr_pivoted!(nothing, nothing, z(Float32, 3, 4, 5), A)
        @test_throws "Q: expected memory of its own, got an overlap with A" Sheaf.qr!(A, nothing, A)
        @test_throws "B: expected size (3, r, ...), got (2, 1, 4)" Sheaf.solve(A, z(2, 1, 4))
        @test_throws "B: expected size (3, ...), got (2,)" Sheaf.solve(A, z(2))
        @test_throws "B: expected batch dimensions that broadcast with (4, 5), got (6, 7, 8)" Sheaf.solve(A, z(3, 1, 6, 7, 8))
        @test_throws "weights: expected size (3, ...), got (2, 4)" Sheaf.lstsq(A, z(3); weights=z(2, 4))
        @test_throws "A: expected a real eltype for rotations, got ComplexF64" Sheaf.svd(complex(A); rotations=true)
        @test_throws "q: expected values from 0 to 1, got 2" Sheaf.quantile([1.0], 2)
        @test_throws "out: expected size (1, 3, 4, 5, 2), got (2,)" Sheaf.quantile!(z(2), A, [0, 1]; dims=1)
        @test_throws "lapack_threshold: expected -1 or more" Sheaf.det(A; lapack_threshold=-2)
        for out in ([0.0, 0.0], [0, 0])
            @test_throws "labels: expected values up to 2, got 3 at index 1" Sheaf.quantile_grouped!(out, [5, 6], [3, 1], 0.5)
        end
        @test_throws "got none in group 2" Sheaf.quantile_grouped!([0, 0], [5, 6], [1, 1], 0.5)
        @test_throws "out: expected size (2, 3), got (2, 4)" Sheaf.quantile_grouped!(z(2, 4), z(2, 3), [1, 2], 0.5)
        @test Sheaf.in_julia_terms("sheaf_svd: a: the SVD of matrix 0 did not converge", (a=Sheaf.stack_of(A),)) ==
              "A: the SVD of matrix 1 did not converge"
        @test_throws DimensionMismatch Sheaf.qr([1.0])
        @test_throws DimensionMismatch Sheaf.quantile(zeros(3), 0.5; weights=ones(2))
        @test_throws ArgumentError Sheaf.det(zeros(BigFloat, 2, 2))
        @test_throws ArgumentError Sheaf.det(["1";;])
        @test_throws ArgumentError Sheaf.quantile!(fill(false), [0x02], 0.5)
        @test_throws ArgumentError Sheaf.quantile(zeros(3), 0.5; dims=2)
        @test_throws ArgumentError Sheaf.quantile(zeros(3), 0.5; method=:mean)
        @test_throws ArgumentError Sheaf.det!(view(zeros(3), [1, 3]), zeros(2, 2, 2))
        message(n) = try Sheaf.det(zeros(1, n)) catch error error.message end
        tasks = [Threads.@spawn message(n) for n in 2:200]
        @test all(contains(fetch(task), "(1, $n)") for (n, task) in zip(2:200, tasks))
    end

    @testset "progress" begin
        A, seen = randn(3, 3, 10), []
        Sheaf.det(A; progress=(done, total) -> push!(seen, (done, total)))
        @test first(seen) == (0, 10)
        @test_throws InterruptException Sheaf.det(A; progress=(_, _) -> throw(InterruptException()))
        tasks = [Threads.@spawn Sheaf.det(A; progress=(_, _) -> sleep(0.001)) for _ in 1:20]
        @test all(task -> fetch(task) == Sheaf.det(A), tasks)
        @test_throws "A: expected size (n, n, ...)" Sheaf.det(zeros(2, 3); progress=(_, _) -> nothing)
    end

    @testset "a callback may wait for other calls that have one" begin
        A = randn(3, 3, 10)
        nested(depth) = Sheaf.det(A; progress=(_, _) -> depth > 0 && (GC.gc(false); wait(Threads.@spawn nested(depth - 1))))
        task = Threads.@spawn nested(8)
        @test timedwait(() -> istaskdone(task), 120) == :ok && fetch(task) == Sheaf.det(A)
    end

    @testset "long calls" begin
        # The call writes its results in order, so they show how far it has come.
        A, S = repeat(randn(Float32, 40, 40), 1, 1, 20_000), zeros(Float32, 40, 20_000)
        @test_throws "enough" Sheaf.svd!(nothing, S, nothing, A; threads=1, lapack_threshold=0, progress=(_, _) -> error("enough"))
        @test S[1, end] == 0

        S .= 0
        GC.gc()
        collected_meanwhile = Threads.@spawn begin
            while S[1, 1] == 0
                yield()
            end
            GC.gc(false)
            S[1, end] == 0
        end
        Sheaf.svd!(nothing, S, nothing, A; threads=1, lapack_threshold=0)
        @test fetch(collected_meanwhile) skip = Threads.nthreads() == 1
        @test S[1, end] != 0
    end

    @testset "a good guest" begin
        @test (BLAS.get_num_threads(), string(BLAS.get_config())) == blas_before
        @test Sheaf.version() >= v"1" && contains(Sheaf.runtime_info(), "OpenBLAS")
        @test isempty(Test.detect_ambiguities(Sheaf)) && isempty(Test.detect_unbound_args(Sheaf))
        others = (getglobal(m, name) for m in (Base, LinearAlgebra, Statistics) for name in names(m) if isdefined(m, name))
        @test all(f -> !(f isa Function) || f === showerror || isempty(methods(f, Sheaf)), others)
    end
end
