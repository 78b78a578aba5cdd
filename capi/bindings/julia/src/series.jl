# Quantiles of parts of one dimension.

"""
    quantile_rolling(X, q; dims=1, before=0, after=0, min_count=1, method=:linear, skipnan=false)

Element `i` along `dims` is the quantile of the elements `i-before:i+after`, as far as they exist. With fewer than
`min_count` numbers it is NaN, or `missing` if `X` can hold that. The rest is as for [`quantile`](@ref).
"""
function quantile_rolling(X::Samples, q::Probabilities; skipnan::Bool=false, options...)
    return around_missing(X, skipnan) do Y, skipnan
        quantile_rolling!(new_quantiles(Y, size(Y), q), Y, q; skipnan, options...)
    end
end

"`quantile_rolling!(out, X, q; ...)` is [`quantile_rolling`](@ref) into `out`, as in [`quantile!`](@ref)."
function quantile_rolling!(out::AbstractArray, X::AbstractArray, q::Probabilities; dims::Integer=1, before::Integer=0,
                           after::Integer=0, min_count::Integer=1, method::Symbol=:linear, skipnan::Bool=false,
                           settings...)
    qs, axis, number = probabilities(q), c_axis(X, dims), method_number(method)
    call((x=input(reverse, numbers(X)), out=output(reverse, out)); settings...) do context, x, y
        flags = quantile_flags(q, skipnan)
        sheaf_quantile_rolling_into(context, x, qs, length(qs), axis, before, after, min_count, number, flags, y)
    end
    return out
end

const Labels = AbstractVector{<:Union{Integer,Missing}}

resized(dims::Dims{N}, dim::Integer, extent::Integer) where {N} = ntuple(d -> d == dim ? Int(extent) : dims[d], Val(N))

# Memory that is freed at once comes back warm, where each new `Array` is paged in until the next collection.
function with_scratch(f::F, ::Type{T}, dims::Dims) where {F,T}
    dtype(T)  # refuses what is not a plain number
    memory = Ptr{T}(Libc.malloc(sizeof(T) * (prod(dims) + 1)))
    memory == C_NULL && throw(OutOfMemoryError())
    try
        f(unsafe_wrap(Array, memory, dims))
    finally
        Libc.free(memory)
    end
end

"""
    quantile_grouped(X, labels, q; dims=1, groups=maximum(labels), method=:linear, skipnan=false)

The quantiles of each group, with the groups in the place of `dims`. `labels` has each element's group, in
`1:groups` and in any order; `missing` or a label below 1 leaves its element out. An empty group gives NaN, or
`missing` if `X` can hold that. The rest is as for [`quantile`](@ref).
"""
function quantile_grouped(X::Samples, labels::Labels, q::Probabilities; dims::Integer=1,
                          groups::Integer=maximum(label -> coalesce(label, 0), labels; init=0), skipnan::Bool=false,
                          options...)
    groups >= 0 || throw(ArgumentError("groups: expected at least 0, got $groups"))
    return around_missing(X, skipnan) do Y, skipnan
        quantile_grouped!(new_quantiles(Y, resized(size(Y), dims, groups), q), Y, labels, q; dims, skipnan, options...)
    end
end

"""
`quantile_grouped!(out, X, labels, q; ...)` is [`quantile_grouped`](@ref) into `out`, as in [`quantile!`](@ref).
There are `size(out, dims)` groups.
"""
function quantile_grouped!(out::AbstractArray, X::AbstractArray, labels::Labels, q::Probabilities; dims::Integer=1,
                           options...)
    c_axis(X, dims)  # refuses a wrong one
    groups = size(out, dims)
    expected = (resized(size(X), dims, groups)..., q_dims(q)...)
    size(out) == expected || throw(DimensionMismatch("out: expected size $expected, got $(size(out))"))
    try
        if eltype(out) <: Integer || Missing <: eltype(labels)
            grouped_from_zero!(out, X, Int64[coalesce(label, 0) for label in labels] .- 1, q; dims, options...)
        else
            # A group 0 that is thrown away costs less than a copy of the labels. Integers cannot have it empty.
            with_scratch(eltype(out), resized(size(out), dims, groups + 1)) do padded
                grouped_from_zero!(padded, X, labels, q; dims, options...)
                out .= view(padded, ntuple(dim -> (dim == dims ? 2 : 1):size(padded, dim), ndims(out))...)
            end
        end
    catch
        index = findfirst(label -> coalesce(label, 0) > groups, labels)
        index === nothing && rethrow()
        rethrow(ArgumentError("labels: expected values up to $groups, got $(labels[index]) at index $index"))
    end
    return out
end

function grouped_from_zero!(out::AbstractArray, X::AbstractArray, labels::Labels, q::Probabilities; dims::Integer,
                            method::Symbol=:linear, skipnan::Bool=false, settings...)
    qs, axis, number = probabilities(q), c_axis(X, dims), method_number(method)
    operands = (x=input(reverse, numbers(X)), labels=input(reverse, numbers(labels)), out=output(reverse, out))
    call(operands; settings...) do context, x, groups, y
        flags = quantile_flags(q, skipnan)
        sheaf_quantile_grouped_into(context, x, groups, size(out, dims), qs, length(qs), axis, number, flags, y)
    end
end
