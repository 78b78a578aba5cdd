function split_size(A::AbstractArray)
    ndims(A) >= 2 || throw(DimensionMismatch("A: expected size (m, n, batch...), got $(size(A))"))
    m, n, batch... = size(A)
    return m, n, batch
end

stack_of(A::AbstractArray) = input(matrices, floats(A))

function new_qr(A::AbstractArray, complete::Bool)
    T, (m, n, batch) = float_type(A), split_size(A)
    inner = complete ? m : min(m, n)
    return Array{T}(undef, m, inner, batch...), Array{T}(undef, inner, n, batch...)
end

qr_flags(complete, positive) = flag(complete, SHEAF_QR_COMPLETE) | flag(positive, SHEAF_QR_POSITIVE)

"""
    qr(A; complete=false, positive=false) -> (; Q, R)

`A = Q * R`, with `Q` of size `(m, k, batch...)` and `R` of size `(k, n, batch...)`. `complete` makes `Q`
square, and `positive` makes the diagonal of `R` non-negative.
"""
qr(A::AbstractArray; complete::Bool=false, options...) = qr!(new_qr(A, complete)..., A; complete, options...)

"`qr!(Q, R, A; ...)` is [`qr`](@ref) into `Q` and `R`."
function qr!(Q, R, A::AbstractArray; complete::Bool=false, positive::Bool=false, settings...)
    call((a=stack_of(A), q=output(matrices, Q), r=output(matrices, R)); settings...) do context, a, q, r
        sheaf_qr_into(context, a, qr_flags(complete, positive), q, r)
    end
    return (; Q, R)
end

"""
    qr_pivoted(A; complete=false, positive=false) -> (; Q, R, p)

The rank-revealing [`qr`](@ref): `A[:, p] = Q * R`, with `p` of size `(n, batch...)`.
"""
function qr_pivoted(A::AbstractArray; complete::Bool=false, options...)
    _, n, batch = split_size(A)
    return qr_pivoted!(new_qr(A, complete)..., Array{Int64}(undef, n, batch...), A; complete, options...)
end

"`qr_pivoted!(Q, R, p, A; ...)` is [`qr_pivoted`](@ref) into `Q`, `R` and `p`."
function qr_pivoted!(Q, R, p, A::AbstractArray; complete::Bool=false, positive::Bool=false, settings...)
    operands = (a=stack_of(A), q=output(matrices, Q), r=output(matrices, R), perm=output(reverse, p))
    call(operands; settings...) do context, a, q, r, perm
        sheaf_qr_pivoted_into(context, a, qr_flags(complete, positive), q, r, perm)
    end
    p === nothing || (p .+= 1)
    return (; Q, R, p)
end

new_scalars(A::AbstractArray, ::Type{T}=float_type(A)) where {T} = Array{T}(undef, split_size(A)[3])

"""
    det(A; flush_singular=false)

The determinants, of size `batch`. With `flush_singular`, a matrix whose smallest LU pivot is at most
`sqrt(n) * eps` times its largest counts as singular.
"""
det(A::AbstractArray; options...) = unbox(det!(new_scalars(A), A; options...))

"`det!(dets, A; ...)` is [`det`](@ref) into `dets`."
function det!(dets::AbstractArray, A::AbstractArray; flush_singular::Bool=false, settings...)
    call((a=stack_of(A), det=output(reverse, dets)); settings...) do context, a, out
        sheaf_det_into(context, a, flag(flush_singular, SHEAF_DET_FLUSH_SINGULAR), out)
    end
    return dets
end

"""
    logabsdet(A; flush_singular=false) -> (; logabs, sign)

The determinants as `log(abs(det))` and a sign of modulus 1 or 0, in LinearAlgebra's order.
"""
logabsdet(A::AbstractArray; options...) =
    map(unbox, logabsdet!(new_scalars(A, real(float_type(A))), new_scalars(A), A; options...))

"`logabsdet!(logabs, sign, A; ...)` is [`logabsdet`](@ref) into `logabs` and `sign`."
function logabsdet!(logabs, sign, A::AbstractArray; flush_singular::Bool=false, settings...)
    operands = (a=stack_of(A), sign=output(reverse, sign), logabsdet=output(reverse, logabs))
    call(operands; settings...) do context, a, signs, logs
        sheaf_slogdet_into(context, a, flag(flush_singular, SHEAF_DET_FLUSH_SINGULAR), signs, logs)
    end
    return (; logabs, sign)
end

function new_values(A::AbstractArray)
    m, n, batch = split_size(A)
    return Array{real(float_type(A))}(undef, min(m, n), batch...)
end

"""
    svd(A; full=false, fix_signs=false, rotations=false, transposed=false) -> (; U, S, V)

`A = U * Diagonal(S) * V'`, with sizes `(m, k, batch...)`, `(k, batch...)` and `(n, k, batch...)`.

- `full`: `U` and `V` are square.
- `fix_signs`: in each of the first `k` columns of `U`, the first entry of largest magnitude is positive.
- `rotations`: `det(U) = det(V) = 1`, and the last of `S` carries the sign of `det(A)`.
- `transposed`: the third result holds `V'`.
"""
function svd(A::AbstractArray; full::Bool=false, transposed::Bool=false, options...)
    T, (m, n, batch) = float_type(A), split_size(A)
    left, right = full ? (m, n) : (min(m, n), min(m, n))
    U = Array{T}(undef, m, left, batch...)
    V = Array{T}(undef, (transposed ? (right, n) : (n, right))..., batch...)
    return svd!(U, new_values(A), V, A; full, transposed, options...)
end

"`svdvals(A; rotations=false)` is the `S` of [`svd`](@ref) alone, which is faster."
svdvals(A::AbstractArray; options...) = svd!(nothing, new_values(A), nothing, A; options...).S

"`svd!(U, S, V, A; ...)` is [`svd`](@ref) into `U`, `S` and `V`."
function svd!(U, S, V, A::AbstractArray; full::Bool=false, fix_signs::Bool=false, rotations::Bool=false,
              transposed::Bool=false, settings...)
    flags = flag(full, SHEAF_SVD_FULL) | flag(fix_signs, SHEAF_SVD_FIX_SIGNS) |
            flag(rotations, SHEAF_SVD_ROTATIONS) | flag(!transposed, SHEAF_SVD_V)
    operands = (a=stack_of(A), u=output(matrices, U), s=output(reverse, S), vt=output(matrices, V))
    call(operands; settings...) do context, a, u, s, v
        sheaf_svd_into(context, a, flags, u, s, v)
    end
    return (; U, S, V)
end
