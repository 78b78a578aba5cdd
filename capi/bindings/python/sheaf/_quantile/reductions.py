"""NumPy's quantile, percentile and median, and their forms that skip NaN."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arrays import Array, DType, Shape, addressable, converted
from .._kinds import is_lazy, keeps_dtype, refuse_lazy_out, take_out
from . import in_memory
from .request import (
    PICKING_METHODS,
    Axes,
    Axis,
    Method,
    checked_axes,
    interpolated_dtype,
    make_request,
    take_data,
    take_q,
    take_weights,
    with_q_shape,
)


def _aligned_weights(weights: Array, shape: Shape, axis: Axis, axes: Axes) -> Array:
    """Weights that broadcast to `shape`, from those for each element or for each place along the axes."""
    weights = take_weights(weights)
    if weights.shape == shape:
        return weights
    if axis is None:
        raise TypeError(f"weights: expected an axis, as their shape {weights.shape} is not a's {shape}")
    along = tuple(shape[each] for each in axes)
    if weights.shape != along:
        raise ValueError(f"weights: expected shape {shape} or {along}, got {weights.shape}")
    in_order = weights.transpose(np.argsort(axes).tolist())
    return in_order[tuple(slice(None) if each in axes else None for each in range(len(shape)))]


def _promoted(dtype: DType, q: NDArray[Any]) -> DType:
    """NumPy interpolates floats in the dtype that they share with an array q."""
    return np.result_type(dtype, q.dtype) if dtype.kind == q.dtype.kind == "f" else dtype


def _quantiles(
    a: Array,
    q: Array,
    axis: Axis,
    out: Array,
    method: Method,
    keepdims: bool,
    weights: Array,
    *,
    whole: int,
    skip_nan: bool,
) -> Array:
    x, give = take_data("a", a, skip_nan, times=True)
    probabilities = take_q(q, whole)
    axes = checked_axes(axis, x.ndim)
    arrays = [x]
    if weights is not None:
        if method != "inverted_cdf":
            raise ValueError(f"method: expected 'inverted_cdf', which alone takes weights, got {method!r}")
        arrays.append(_aligned_weights(weights, x.shape, axis, axes))
    if not axes:  # each element is a slice
        arrays, axes, keepdims = [array[None] for array in arrays], (0,), False

    picks = method in PICKING_METHODS or (method == "linear" and probabilities.dtype.kind != "f")
    dtype = x.dtype if picks and x.size != 0 else interpolated_dtype(x.dtype)
    request = make_request(probabilities, method, skip_nan, dtype)
    if any(map(is_lazy, arrays)):
        from . import lazy

        refuse_lazy_out(out)
        result = lazy.reduce(*arrays, axes=axes, request=request)
    else:
        result = in_memory.reduce(*map(addressable, arrays), axes=axes, request=request)

    if not keepdims:
        result = result.squeeze(tuple(1 + each for each in axes))
    result = with_q_shape(result, probabilities)
    if out is not None:
        one_for_scalar = result.ndim == 0 and getattr(out, "shape", None) == (1,)  # as NumPy allows
        np.copyto(take_out(out, (1,) if one_for_scalar else result.shape, dtype), result)
        return out
    if not (picks or type(q) in (int, float) or keeps_dtype(give)):
        result = converted(result, _promoted(dtype, probabilities))
    return result if is_lazy(result) else give(result)


def quantile(
    a: Array,
    q: Array,
    axis: Axis = None,
    out: Array = None,
    overwrite_input: bool = False,
    method: Method = "linear",
    keepdims: bool = False,
    *,
    weights: Array = None,
) -> Array:
    """The quantiles `q`, from 0 to 1, of the slices along `axis`, as `numpy.quantile`.

    A slice that is empty or holds a NaN gives NaN. Times are taken too, with NaT as NaN.

    Args:
        overwrite_input: Accepted and not needed. The input is neither changed nor copied.
        method: One of NumPy's thirteen.
        weights: For the method "inverted_cdf". They have the shape of `a`, or of its axes `axis`.

    >>> sheaf.quantile([[10, 7, 4], [3, 2, 1]], [0.25, 0.5], axis=1)
    array([[5.5, 1.5],
           [7. , 2. ]])
    """
    return _quantiles(a, q, axis, out, method, keepdims, weights, whole=1, skip_nan=False)


def nanquantile(
    a: Array,
    q: Array,
    axis: Axis = None,
    out: Array = None,
    overwrite_input: bool = False,
    method: Method = "linear",
    keepdims: bool = False,
    *,
    weights: Array = None,
) -> Array:
    """As `quantile`, leaving out NaN, NaT and masked elements. A slice with nothing else gives NaN.

    >>> sheaf.nanquantile([[1, np.nan, 3], [np.nan, np.nan, np.nan]], 0.75, axis=1)
    array([2.5, nan])
    """
    return _quantiles(a, q, axis, out, method, keepdims, weights, whole=1, skip_nan=True)


def percentile(
    a: Array,
    q: Array,
    axis: Axis = None,
    out: Array = None,
    overwrite_input: bool = False,
    method: Method = "linear",
    keepdims: bool = False,
    *,
    weights: Array = None,
) -> Array:
    """As `quantile`, with `q` from 0 to 100.

    >>> sheaf.percentile([1, 2, 3, 4], [50, 100], method="lower")
    array([2, 4])
    """
    return _quantiles(a, q, axis, out, method, keepdims, weights, whole=100, skip_nan=False)


def nanpercentile(
    a: Array,
    q: Array,
    axis: Axis = None,
    out: Array = None,
    overwrite_input: bool = False,
    method: Method = "linear",
    keepdims: bool = False,
    *,
    weights: Array = None,
) -> Array:
    """As `nanquantile`, with `q` from 0 to 100.

    >>> print(sheaf.nanpercentile(np.ma.masked_equal([1, -999, 3], -999), 50))
    2.0
    """
    return _quantiles(a, q, axis, out, method, keepdims, weights, whole=100, skip_nan=True)


def median(
    a: Array, axis: Axis = None, out: Array = None, overwrite_input: bool = False, keepdims: bool = False
) -> Array:
    """The quantile 0.5, as `numpy.median`.

    >>> print(sheaf.median(np.array(["2020-01-01", "2020-01-09", "2020-01-03"], "datetime64[D]")))
    2020-01-03
    """
    return _quantiles(a, 0.5, axis, out, "linear", keepdims, None, whole=1, skip_nan=False)


def nanmedian(
    a: Array, axis: Axis = None, out: Array = None, overwrite_input: bool = False, keepdims: bool = False
) -> Array:
    """As `median`, leaving out NaN, NaT and masked elements.

    >>> print(sheaf.nanmedian([1, np.nan, 2]))
    1.5
    """
    return _quantiles(a, 0.5, axis, out, "linear", keepdims, None, whole=1, skip_nan=True)
