const METHODS = (
    inverted_cdf=SHEAF_METHOD_INVERTED_CDF,
    averaged_inverted_cdf=SHEAF_METHOD_AVERAGED_INVERTED_CDF,
    closest_observation=SHEAF_METHOD_CLOSEST_OBSERVATION,
    interpolated_inverted_cdf=SHEAF_METHOD_INTERPOLATED_INVERTED_CDF,
    hazen=SHEAF_METHOD_HAZEN,
    weibull=SHEAF_METHOD_WEIBULL,
    linear=SHEAF_METHOD_LINEAR,
    median_unbiased=SHEAF_METHOD_MEDIAN_UNBIASED,
    normal_unbiased=SHEAF_METHOD_NORMAL_UNBIASED,
    lower=SHEAF_METHOD_LOWER,
    higher=SHEAF_METHOD_HIGHER,
    nearest=SHEAF_METHOD_NEAREST,
    midpoint=SHEAF_METHOD_MIDPOINT,
)

const Probabilities = Union{Real,AbstractVector{<:Real},Tuple{Vararg{Real}}}

"""
    quantile(X, q; dims=:, keepdims=dims !== :, method=:linear, skipnan=false, weights=nothing)

The quantiles `q` of the slices of `X` along `dims`. As in `sum`, the reduced dimensions stay with size 1,
unless `keepdims` is false. A vector or tuple `q` adds a last dimension. Integers give `Float64`.

- `method`: one of NumPy's, in `keys(Sheaf.METHODS)`. `:linear` is that of Statistics.
- `skipnan`: ignore NaN. Otherwise a slice with one gives NaN.
- `weights`: an array that broadcasts to the size of `X`. The method is then `:inverted_cdf`.
"""
function quantile(X::AbstractArray{T}, q::Probabilities; dims=:, keepdims::Bool=!(dims isa Colon),
                  options...) where {T}
    reduced(dim) = dims isa Colon || dim in dims
    kept = (reduced(dim) ? 1 : size(X, dim) for dim in 1:ndims(X) if keepdims || !reduced(dim))
    out = Array{T <: Integer ? Float64 : T}(undef, kept..., (q isa Real ? () : (length(q),))...)
    return unbox(quantile!(out, X, q; dims, keepdims, options...))
end

"""
`quantile!(out, X, q; ...)` is [`quantile`](@ref) into `out`; `X` is not changed. For integers `out` may also
hold `Float32`, or their own type with a method that picks an element.
"""
function quantile!(out::AbstractArray, X::AbstractArray, q::Probabilities; dims=:,
                   keepdims::Bool=!(dims isa Colon), skipnan::Bool=false, weights=nothing,
                   method::Symbol=weights === nothing ? :linear : :inverted_cdf, settings...)
    allowed = weights === nothing ? keys(METHODS) : (:inverted_cdf,)
    method in allowed || throw(ArgumentError("method: expected one of $allowed, got :$method"))
    qs, axes = Float64[value for value in q], c_axes(ndims(X), dims)
    axis_count = dims isa Colon ? SHEAF_ALL_AXES : Int32(length(axes))
    flags = flag(skipnan, SHEAF_QUANTILE_SKIP_NAN) | flag(keepdims, SHEAF_QUANTILE_KEEP_DIMS) |
            flag(q isa Real, SHEAF_QUANTILE_DROP_Q_AXIS)
    call(reversed(strided(X)), stretched(weights, size(X)), reversed(out); settings...) do context, x, w, y
        w == C_NULL ? sheaf_quantile_into(context, x, qs, length(qs), axes, axis_count, METHODS[method], flags, y) :
        sheaf_quantile_weighted_into(context, x, w, qs, length(qs), axes, axis_count, flags, y)
    end
    return out
end

c_axes(_, ::Colon) = Int32[]
function c_axes(rank, dims)
    all(in(1:rank), dims) && allunique(dims) ||
        throw(ArgumentError("dims: expected distinct dimensions in 1:$rank, got $dims"))
    return Int32[rank - dim for dim in dims]
end

# Broadcasts by zero strides.
stretched(::Nothing, _) = nothing
function stretched(weights::AbstractArray, target::Dims{N}) where {N}
    ndims(weights) <= N && all(dim -> size(weights, dim) in (1, target[dim]), 1:N) ||
        throw(DimensionMismatch("weights: expected a size that broadcasts to $target, got $(size(weights))"))
    W = strided(weights)
    return Operand(W, reverse(target), reverse(ntuple(dim -> size(W, dim) == 1 ? 0 : stride(W, dim), Val(N))))
end
