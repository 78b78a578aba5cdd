# libsheaf has one kind of absent value, NaN, where Julia has two.

"An array, or `skipmissing` of one."
const Samples = Union{AbstractArray,Base.SkipMissing{<:AbstractArray}}

array(X::AbstractArray) = X
array(X::Base.SkipMissing) = X.x

# `quantiles(X, skipnan)` gives an array of results. This finds those whose slice has an element that is
# `marked`, or has too few.
reached_by(marked, quantiles, X::AbstractArray) =
    findall(isnan, vec(quantiles(Float32[marked(x) ? NaN : 0 for x in X], false)))

# A slice with a `missing` gives `missing`.
function around_missing(quantiles::F, X::AbstractArray, skipnan::Bool) where {F}
    out = quantiles(X, skipnan)
    Missing <: eltype(X) || return out
    result = Array{Union{Missing,eltype(out)}}(out)
    if any(ismissing, X) || any(isnan, out)
        result[reached_by(ismissing, quantiles, X)] .= missing
    end
    return result
end

# `missing` is skipped, and NaN only if that is asked for too.
function around_missing(quantiles::F, X::Base.SkipMissing, skipnan::Bool) where {F}
    out = quantiles(array(X), true)
    if !skipnan && any(isnan, X)
        out[reached_by(x -> !ismissing(x) && isnan(x), quantiles, array(X))] .= NaN
    end
    return out
end
