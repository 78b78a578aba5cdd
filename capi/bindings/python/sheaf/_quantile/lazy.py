"""Quantiles of Dask arrays. The results have the shapes that `in_memory` gives."""

from collections.abc import Callable
from functools import partial
from typing import Any

import dask.array as da
import numpy as np

from .._arrays import Array
from .._dask import Task, whole_along
from . import in_memory, shards
from .request import Axes, Request


def _map(
    function: Callable[..., Any], arrays: list[Array], chunks: dict[int, int], request: Request
) -> Array:
    """Maps a function of `in_memory` over blocks. `chunks` has the axes whose length it changes."""
    x = arrays[0]
    index = tuple(range(x.ndim))
    return da.blockwise(
        Task(partial(function, request=request)),
        (x.ndim, *index),
        *(item for array in arrays for item in (array, index)),
        new_axes={x.ndim: len(request.q)},
        adjust_chunks=chunks,
        meta=np.empty((0,) * (1 + x.ndim), request.dtype),
        token=f"sheaf-{getattr(function, 'func', function).__name__}",
    )


def reduce(x: Array, weights: Array = None, *, axes: Axes, request: Request) -> Array:
    if weights is None and shards.suits(x, axes, request):
        return shards.reduce(x, axes, request)
    arrays = [whole_along(array, axes) for array in (x, weights) if array is not None]
    return _map(partial(in_memory.reduce, axes=axes), arrays, dict.fromkeys(axes, 1), request)


def rolling(x: Array, axis: int, before: int, after: int, least: int, request: Request) -> Array:
    function = partial(in_memory.rolling, axis=axis, before=before, after=after, least=least)
    if x.numblocks[axis] == 1 or before == 0:
        return _map(function, [x], {}, request)
    if not before < x.shape[axis]:  # also where the length is unknown
        return _map(function, [whole_along(x, [axis])], {}, request)
    overlapped = da.overlap.overlap(x, {axis: (before, after)}, "none")
    return da.overlap.trim_internal(
        _map(function, [overlapped], {}, request), {1 + axis: (before, after)}, "none"
    )


def grouped(x: Array, labels: Array, groups: int, axis: int, request: Request) -> Array:
    x = whole_along(x, [axis])
    labels = whole_along(labels, [0])[tuple(slice(None) if each == axis else None for each in range(x.ndim))]
    return _map(partial(in_memory.grouped, groups=groups, axis=axis), [x, labels], {axis: groups}, request)
