# The `rtol` with which libsheaf judges rank without regard to units.
const UNIT_FREE = -1.0

# The size that batches broadcast to. Where there is none, libsheaf refuses the call; a size of 0 then saves
# allocating for it.
common_batch(a::Dims, ::Tuple{}) = a
common_batch(::Tuple{}, b::Tuple{Int,Vararg{Int}}) = b
common_batch((a, as...)::Tuple{Int,Vararg{Int}}, (b, bs...)::Tuple{Int,Vararg{Int}}) =
    (a == 1 ? b : b == 1 || b == a ? a : 0, common_batch(as, bs)...)

# The size of the solutions, as n, then r unless `B` is a vector, then the batch.
function solution_size(A::AbstractArray, B::AbstractArray)
    m, n, batch = split_size(A)
    r = ndims(B) < 2 ? () : (size(B, 1) == m ? size(B, 2) : 0,)
    return n, r, common_batch(batch, size(B)[3:end])
end

order_of(B::AbstractArray) = B isa AbstractVector ? columns : matrices

function systems(A::AbstractArray, B::AbstractArray)
    T = float_type(A, B)
    return (a=input(matrices, floats(T, A)), b=input(order_of(B), floats(T, B)))
end

"""
    solve(A, B) -> X

`A \\ B` for square matrices. `B` is one vector, or has size `(n, r, batch...)`: a stack of vectors needs `r = 1`.
The batches of `A` and `B` broadcast. A zero pivot gives NaN for that matrix, not an exception.
"""
function solve(A::AbstractArray, B::AbstractArray; settings...)
    n, r, batch = solution_size(A, B)
    return solve!(Array{float_type(A, B)}(undef, n, r..., batch...), A, B; settings...)
end

"`solve!(X, A, B)` is [`solve`](@ref) into `X`."
function solve!(X::AbstractArray, A::AbstractArray, B::AbstractArray; settings...)
    call((; systems(A, B)..., x=output(order_of(B), X)); settings...) do context, a, b, x
        sheaf_solve_into(context, a, b, 0, x)
    end
    return X
end

"""
    inv(A; dets=nothing) -> Ainv

The inverses. An array `dets` of size `batch` receives the determinants. A zero pivot gives NaN and a
determinant of 0.
"""
inv(A::AbstractArray; options...) = inv!(Array{float_type(A)}(undef, size(A)), A; options...)

"`inv!(Ainv, A; ...)` is [`inv`](@ref) into `Ainv`."
function inv!(Ainv, A::AbstractArray; dets=nothing, settings...)
    operands = (a=stack_of(A), inverse=output(matrices, Ainv), det=output(reverse, dets))
    call(operands; settings...) do context, a, inverse, det
        sheaf_inverse_into(context, a, 0, inverse, det)
    end
    return Ainv
end

"""
    lstsq(A, B; weights=nothing, rtol=nothing, skipnan=false) -> (; X, residual, rank)

The least-squares solutions of least norm, for tall or wide matrices of any rank, with `B` as for
[`solve`](@ref). `residual`, of size `(r, batch...)`, is the sum of squares that remains. `rank` is -1 for a matrix
that is not finite.

- `weights`: of size `(m, batch...)`, for each row's squared residual. A row of weight 0 or `false` is left out.
- `rtol`: singular values at or below this times the largest count as zero. By default, rank is judged without
  regard to the units of the columns.
- `skipnan`: leave out each row with a NaN or a `missing` in `A` or in any column of `B`.
"""
function lstsq(A::AbstractArray, B::AbstractArray; weights=nothing, options...)
    T, (n, r, systems_batch) = float_type(A, B), solution_size(A, B)
    batch = common_batch(systems_batch, weights === nothing ? () : size(weights)[2:end])
    X, residual = Array{T}(undef, n, r..., batch...), Array{real(T)}(undef, r..., batch...)
    return map(unbox, lstsq!(X, residual, Array{Int64}(undef, batch), A, B; weights, options...))
end

"`lstsq!(X, residual, rank, A, B; ...)` is [`lstsq`](@ref) into `X`, `residual` and `rank`."
function lstsq!(X, residual, rank, A::AbstractArray, B::AbstractArray; weights=nothing,
                rtol::Union{Real,Nothing}=nothing, skipnan::Bool=false, settings...)
    operands = (; systems(A, B)..., weights=input(reverse, weights === nothing ? nothing : numbers(weights)),
                x=output(order_of(B), X), residual=output(B isa AbstractVector ? columns : reverse, residual),
                rank=output(reverse, rank))
    call(operands; settings...) do context, a, b, w, x, residuals, ranks
        flags = flag(skipnan, SHEAF_LSTSQ_SKIP_NAN)
        sheaf_lstsq_into(context, a, b, w, something(rtol, UNIT_FREE), flags, x, residuals, ranks)
    end
    return (; X, residual, rank)
end

"""
    pinv(A; rtol=nothing, rank=nothing) -> Ainv

The pseudo-inverses, of size `(n, m, batch...)`, with `rtol` as for [`lstsq`](@ref). An `Int64` array `rank` of size
`batch` receives the ranks.
"""
function pinv(A::AbstractArray; options...)
    m, n, batch = split_size(A)
    return pinv!(Array{float_type(A)}(undef, n, m, batch...), A; options...)
end

"`pinv!(Ainv, A; ...)` is [`pinv`](@ref) into `Ainv`."
function pinv!(Ainv, A::AbstractArray; rtol::Union{Real,Nothing}=nothing, rank=nothing, settings...)
    operands = (a=stack_of(A), pinv=output(matrices, Ainv), rank=output(reverse, rank))
    call(operands; settings...) do context, a, inverse, ranks
        sheaf_pinv_into(context, a, something(rtol, UNIT_FREE), 0, inverse, ranks)
    end
    return Ainv
end

"""
    polar(A; rotation=false) -> (; U, P)

`A = U * P`, with `U` orthonormal and of the size of `A`, and `P` positive semidefinite. With `rotation`, for real
square matrices, `U` is the nearest rotation and the smallest eigenvalue of `P` has the sign of `det(A)`.
"""
function polar(A::AbstractArray; options...)
    T, (_, n, batch) = float_type(A), split_size(A)
    return polar!(Array{T}(undef, size(A)), Array{T}(undef, n, n, batch...), A; options...)
end

"`polar!(U, P, A; ...)` is [`polar`](@ref) into `U` and `P`."
function polar!(U, P, A::AbstractArray; rotation::Bool=false, settings...)
    call((a=stack_of(A), u=output(matrices, U), p=output(matrices, P)); settings...) do context, a, u, p
        sheaf_polar_into(context, a, flag(rotation, SHEAF_POLAR_ROTATION), u, p)
    end
    return (; U, P)
end
