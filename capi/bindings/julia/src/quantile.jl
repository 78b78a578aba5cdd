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

function method_number(method::Symbol, allowed::Tuple=keys(METHODS))
    method in allowed || throw(ArgumentError("method: expected one of $allowed, got :$method"))
    return METHODS[method]
end

probabilities(q::Probabilities) = Float64[value for value in q]

quantile_flags(q::Probabilities, skipnan::Bool) =
    flag(skipnan, SHEAF_QUANTILE_SKIP_NAN) | flag(q isa Real, SHEAF_QUANTILE_DROP_Q_AXIS)

q_dims(q::Probabilities) = q isa Real ? () : (length(q),)
new_quantiles(X::AbstractArray, dims::Dims, q::Probabilities) = Array{float_type(X)}(undef, dims..., q_dims(q)...)

"""
    quantile(X, q; dims=:, keepdims=dims !== :, method=:linear, skipnan=false, weights=nothing)

The quantiles `q` of the slices of `X` along `dims`. As in `sum`, the reduced dimensions stay with size 1,
unless `keepdims` is false. A vector or tuple `q` adds a last dimension. Integers give `Float64`. A slice with a
`missing` gives `missing`; pass `skipmissing(X)` to ignore them, with any `dims`.

- `method`: one of NumPy's, in `keys(Sheaf.METHODS)`. `:linear` is that of Statistics.
- `skipnan`: ignore NaN. Otherwise a slice with one gives NaN.
- `weights`: an array of numbers or `Bool` that broadcasts to the size of `X`. The method is then `:inverted_cdf`.
"""
function quantile(X::Samples, q::Probabilities; dims=:, keepdims::Bool=!(dims isa Colon), skipnan::Bool=false,
                  options...)
    reduced(dim) = dims isa Colon || dim in dims
    kept = Tuple(reduced(dim) ? 1 : extent for (dim, extent) in enumerate(size(array(X))) if keepdims || !reduced(dim))
    return unbox(around_missing(X, skipnan) do Y, skipnan
        quantile!(new_quantiles(Y, kept, q), Y, q; dims, keepdims, skipnan, options...)
    end)
end

"""
`quantile!(out, X, q; ...)` is [`quantile`](@ref) into `out`; `X` is not changed, and `missing` is read as NaN. For
integers `out` may also hold `Float32`, or their own type, which rounds to the nearest.
"""
function quantile!(out::AbstractArray, X::AbstractArray, q::Probabilities; dims=:,
                   keepdims::Bool=!(dims isa Colon), skipnan::Bool=false, weights=nothing,
                   method::Symbol=weights === nothing ? :linear : :inverted_cdf, settings...)
    number = method_number(method, weights === nothing ? keys(METHODS) : (:inverted_cdf,))
    qs, axes = probabilities(q), c_axes(ndims(X), dims)
    axis_count = dims isa Colon ? SHEAF_ALL_AXES : Int32(length(axes))
    flags = quantile_flags(q, skipnan) | flag(keepdims, SHEAF_QUANTILE_KEEP_DIMS)
    operands = (x=input(reverse, numbers(X)), weights=stretched(weights, size(X)), out=output(reverse, out))
    call(operands; settings...) do context, x, w, y
        w == C_NULL ? sheaf_quantile_into(context, x, qs, length(qs), axes, axis_count, number, flags, y) :
        sheaf_quantile_weighted_into(context, x, w, qs, length(qs), axes, axis_count, flags, y)
    end
    return out
end

c_axes(_, ::Colon) = Int32[]
function c_axes(rank, dims)
    !isempty(dims) && all(in(1:rank), dims) && allunique(dims) ||
        throw(ArgumentError("dims: expected distinct dimensions in 1:$rank, got $dims"))
    return Int32[rank - dim for dim in dims]
end

c_axis(X::AbstractArray, dim::Integer) = only(c_axes(ndims(X), dim))

# Broadcasts by zero strides.
stretched(::Nothing, _) = nothing
function stretched(weights::AbstractArray, target::Dims{N}) where {N}
    ndims(weights) <= N && all(dim -> size(weights, dim) in (1, target[dim]), 1:N) ||
        throw(DimensionMismatch("weights: expected a size that broadcasts to $target, got $(size(weights))"))
    W = numbers(weights)
    return input(reverse, W, target, ntuple(dim -> size(W, dim) == 1 ? 0 : stride(W, dim), Val(N)))
end
