"""Quantiles of addressable NumPy arrays. Each result has a leading axis for q, and keeps the others."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._arrays import INT64, Shape
from .._call import call
from .request import Axes, Request

NAT = np.iinfo(np.int64).min  # the ticks of "not a time"


def reduced_shape(shape: Shape, axes: Axes) -> Shape:
    return tuple(1 if axis in axes else n for axis, n in enumerate(shape))


def _compute(operation: Any, shape: Shape, request: Request, *arguments: object) -> NDArray[Any]:
    result = np.empty((len(request.q), *shape), request.dtype)
    if len(request.q):
        call(operation, *arguments, result)
    return result


def reduce(
    x: NDArray[Any], weights: NDArray[Any] | None = None, *, axes: Axes, request: Request
) -> NDArray[Any]:
    if weights is not None:
        weights = np.broadcast_to(weights, x.shape)
    if x.dtype.kind in "mM":
        return _reduce_times(x.view(INT64), weights, axes, request._replace(dtype=INT64)).view(x.dtype)
    shape, flags = reduced_shape(x.shape, axes), request.flags | _native.QUANTILE_KEEP_DIMS
    lists = request.q_vector, np.array(axes, np.int32)
    if weights is None:
        return _compute(_native.quantile, shape, request, x, *lists, request.method, flags)
    return _compute(_native.quantile_weighted, shape, request, x, weights, *lists, flags)


def _reduce_times(
    ticks: NDArray[Any], weights: NDArray[Any] | None, axes: Axes, request: Request
) -> NDArray[Any]:
    """Times stay integers, as a float64 cannot hold a date in nanoseconds."""
    if ticks.size == 0:
        return np.full((len(request.q), *reduced_shape(ticks.shape, axes)), NAT)
    lost = ticks.min(axes, keepdims=True) == NAT
    if not (request.skip_nan and lost.any()):
        return np.where(lost, NAT, reduce(ticks, weights, axes=axes, request=request))
    # A slice of nothing but NaT keeps them, and so gives NaT.
    kept = (ticks != NAT) | (ticks.max(axes, keepdims=True) == NAT)
    if weights is not None:
        return reduce(ticks, weights * kept, axes=axes, request=request)
    slices = np.arange(lost.size).reshape(lost.shape)
    labels = np.where(kept, slices, -1).ravel()
    result = grouped(ticks.ravel(), labels, groups=lost.size, axis=0, request=request)
    return result.reshape(len(request.q), *lost.shape)


def rolling(
    x: NDArray[Any], *, axis: int, before: int, after: int, least: int, request: Request
) -> NDArray[Any]:
    window = axis, before, after, least
    return _compute(
        _native.quantile_rolling,
        x.shape,
        request,
        x,
        request.q_vector,
        *window,
        request.method,
        request.flags,
    )


def grouped(
    x: NDArray[Any], labels: NDArray[Any], *, groups: int, axis: int, request: Request
) -> NDArray[Any]:
    shape = (*x.shape[:axis], groups, *x.shape[axis + 1 :])
    arguments = x, labels.reshape(-1), groups, request.q_vector, axis, request.method, request.flags
    return _compute(_native.quantile_grouped, shape, request, *arguments)
