using LinearAlgebra, Random, Sheaf, Statistics, Test

Random.seed!(1)
const blas_before = (BLAS.get_num_threads(), string(BLAS.get_config()))

@testset "Sheaf" begin
    @testset "$T matrices of size $((m, n))" for T in (Float32, Float64), (m, n) in ((3, 3), (5, 2), (2, 5), (70, 70))
        A = randn(T, m, n, 2, 3)
        Q, R = Sheaf.qr(A)
        pivoted = Sheaf.qr_pivoted(A; complete=true, positive=true)
        U, S, V = Sheaf.svd(A)
        for i in CartesianIndices((2, 3))
            a = A[:, :, i]
            @test R[:, :, i] ≈ qr(a).R
            @test Q[:, :, i] * R[:, :, i] ≈ a
            @test pivoted.Q[:, :, i] * pivoted.R[:, :, i] ≈ a[:, pivoted.p[:, i]]
            @test all(>=(0), diag(pivoted.R[:, :, i]))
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
        @test_throws r"SHEAF_ERROR_SHAPE: sheaf_det_into: a:" Sheaf.det(zeros(2, 3))
        @test_throws r"SHEAF_ERROR_DTYPE" Sheaf.det([1 2; 3 4])
        @test_throws SheafError Sheaf.quantile([1.0], 2)
        @test_throws r"overlap" (A = zeros(2, 2); Sheaf.qr!(A, nothing, A))
        @test_throws DimensionMismatch Sheaf.qr([1.0])
        @test_throws DimensionMismatch Sheaf.quantile(zeros(3), 0.5; weights=ones(2))
        @test_throws ArgumentError Sheaf.det(zeros(ComplexF64, 2, 2))
        @test_throws ArgumentError Sheaf.quantile(zeros(3), 0.5; dims=2)
        @test_throws ArgumentError Sheaf.quantile(zeros(3), 0.5; method=:mean)
        @test_throws ArgumentError Sheaf.det!(view(zeros(3), [1, 3]), zeros(2, 2, 2))
        message(n) = try Sheaf.det(zeros(1, n)) catch error error.message end
        tasks = [Threads.@spawn message(n) for n in 2:200]
        @test all(contains(fetch(task), "[1, $n]") for (n, task) in zip(2:200, tasks))
    end

    @testset "progress" begin
        A, seen = randn(3, 3, 10), []
        Sheaf.det(A; progress=(done, total) -> push!(seen, (done, total)))
        @test first(seen) == (0, 10)
        @test_throws InterruptException Sheaf.det(A; progress=(_, _) -> throw(InterruptException()))
        tasks = [Threads.@spawn Sheaf.det(A; progress=(_, _) -> sleep(0.001)) for _ in 1:20]
        @test all(task -> fetch(task) == Sheaf.det(A), tasks)
    end

    @testset "a good guest" begin
        @test (BLAS.get_num_threads(), string(BLAS.get_config())) == blas_before
        @test Sheaf.version() >= v"1" && contains(Sheaf.runtime_info(), "OpenBLAS")
        @test isempty(Test.detect_ambiguities(Sheaf)) && isempty(Test.detect_unbound_args(Sheaf))
        others = (getglobal(m, name) for m in (Base, LinearAlgebra, Statistics) for name in names(m) if isdefined(m, name))
        @test all(f -> !(f isa Function) || f === showerror || isempty(methods(f, Sheaf)), others)
    end
end
