"""Runs in-memory calls on the blocks of Dask arrays. It is imported once such an array is seen."""

import itertools
import operator
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from dask.core import flatten
from numpy.typing import NDArray

from ._arrays import Array, DType, Shape, addressable
from ._call import Settings, settings, using
from ._kinds import take


def task_settings() -> Settings:
    """Dask runs a task on each core, so each has one thread unless told otherwise, and no callback."""
    chosen = settings.get()
    return chosen._replace(threads=chosen.threads or 1, progress=None)


def take_block(block: Array) -> NDArray[Any]:
    return addressable(take("block", block)[0])


@dataclass(frozen=True, eq=False)
class Task:
    """A function of blocks, under the settings that hold when the graph is built."""

    function: Callable[..., Any]
    settings: Settings = field(default_factory=task_settings)

    def __call__(self, *blocks: Array) -> Any:
        with using(self.settings):
            return self.function(*map(take_block, blocks))


def spans_chunks(array: Array, axes: Collection[int]) -> bool:
    return any(array.numblocks[axis] > 1 for axis in axes)


def whole_along(array: Array, axes: Collection[int]) -> Array:
    """The array with one chunk along `axes`. The others are cut anew, to keep chunks of the usual size."""
    array = da.asarray(array)
    if not spans_chunks(array, axes):
        return array
    if np.isnan([array.shape[axis] for axis in axes]).any():
        raise ValueError("expected chunks of known size, to join them; call compute_chunk_sizes() first")
    others = "auto" if array.size > 0 else None  # Dask cannot choose for an empty or unknown size
    return array.rechunk([-1 if axis in axes else others for axis in range(array.ndim)])


def _unnested(task: Task, *blocks: Array) -> Any:
    """Dask wraps a block in a list for each axis that the output lacks. Its own way to undo that copies."""
    return task(*(next(flatten([block])) for block in blocks))


def map_problems(
    function: Callable[..., Sequence[NDArray[Any]]],
    inputs: Sequence[tuple[Array, int]],
    outputs: Sequence[tuple[Shape, DType]],
) -> list[Array]:
    """The lazy results of `function`, for inputs and outputs as in `_stacks.run`."""
    # Batch axes are numbered backwards from -1, so that they broadcast. Each other axis has its own number.
    batch = tuple(range(-max(array.ndim - rank for array, rank in inputs), 0))
    numbers = itertools.count()
    operands = []
    for array, rank in inputs:
        index = (*range(rank - array.ndim, 0), *itertools.islice(numbers, rank))
        operands += [whole_along(array, range(array.ndim - rank, array.ndim)), index]
    together = da.blockwise(
        partial(_unnested, Task(function)), batch, *operands, meta=np.empty((0,) * len(batch)), token="sheaf"
    )
    return [
        da.blockwise(
            operator.itemgetter(i),
            (*batch, *range(len(shape))),
            *(together, batch),
            new_axes=dict(enumerate(shape)),
            meta=np.empty((0,) * (len(batch) + len(shape)), dtype),
            token="sheaf-result",
        )
        for i, (shape, dtype) in enumerate(outputs)
    ]
