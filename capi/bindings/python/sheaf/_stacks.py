"""Runs an operation on stacks of matrices: in memory, or block by block of Dask arrays."""

from collections.abc import Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.linalg import LinAlgError
from numpy.typing import NDArray

from ._arrays import Array, DType, Shape, addressable, is_addressable
from ._call import Operation, call
from ._kinds import Give, is_lazy, refuse_lazy_out, take_out

# An array, and how many of its last axes belong to one problem. The others are its batch axes.
Input: TypeAlias = tuple[Array, int]
# The shape for one problem and the dtype, or None for an output that is not wanted.
Output: TypeAlias = tuple[Shape, DType] | None


def run(
    operation: Operation,
    inputs: Sequence[Input],
    parameters: Sequence[object],
    outputs: Sequence[Output],
    give: Give,
    out: Array = None,
) -> list[Array]:
    """The wanted outputs of operation(*inputs, *parameters, *outputs), over the broadcast batch axes."""
    arrays = []
    for array, _ in inputs:
        if is_lazy(array):
            refuse_lazy_out(out)
            return _run_lazily(operation, inputs, parameters, outputs)
        arrays.append(addressable(array))
    batch = _batch_shape(inputs)
    if out is not None:
        given = list(out) if isinstance(out, tuple | list) else [out]
        _run_into(partial(call, operation, *arrays, *parameters), arrays, batch, outputs, given)
        return given
    results = [output and np.empty(batch + output[0], output[1]) for output in outputs]
    call(operation, *arrays, *parameters, *results)
    return [give(result) for result in results if result is not None]


def _batch_shape(inputs: Sequence[Input]) -> Shape:
    first, rank = inputs[0]
    batch: Shape = first.shape[: first.ndim - rank]
    for array, rank in inputs[1:]:
        other = array.shape[: array.ndim - rank]
        if other != batch:
            try:
                batch = np.broadcast_shapes(batch, other)
            except ValueError:
                raise LinAlgError(f"expected batch axes that broadcast, got {batch} and {other}") from None
    return batch


def _run_into(
    compute: "partial[None]", arrays: list[Array], batch: Shape, outputs: Sequence[Output], given: list[Array]
) -> None:
    wanted = [output for output in outputs if output]
    if len(given) != len(wanted):
        raise ValueError(f"out: expected {len(wanted)} arrays, one for each result, got {len(given)}")
    targets = [take_out(out, batch + shape, dtype) for out, (shape, dtype) in zip(given, wanted, strict=True)]
    results: list[NDArray[Any]] = []
    for target, (_, dtype) in zip(targets, wanted, strict=True):
        # The library neither casts nor works in place; such an output gets a copy of the result.
        shared = any(np.may_share_memory(target, other) for other in arrays + results)
        direct = target.dtype == dtype and is_addressable(target) and not shared
        results.append(target if direct else np.empty(target.shape, dtype))
    remaining = iter(results)
    compute(*(output and next(remaining) for output in outputs))
    for target, result in zip(targets, results, strict=True):
        if result is not target:
            np.copyto(target, result)


def _run_lazily(
    operation: Operation, inputs: Sequence[Input], parameters: Sequence[object], outputs: Sequence[Output]
) -> list[Array]:
    from . import _dask

    if not any(np.isnan(array.size) for array, _ in inputs):
        _batch_shape(inputs)  # for its error
    ranks = [rank for _, rank in inputs]
    on_blocks = partial(_run_on_blocks, operation, ranks, parameters, outputs)
    return _dask.map_problems(on_blocks, inputs, [output for output in outputs if output])


def _run_on_blocks(
    operation: Operation,
    ranks: Sequence[int],
    parameters: Sequence[object],
    outputs: Sequence[Output],
    *blocks: NDArray[Any],
) -> tuple[NDArray[Any], ...]:
    return tuple(run(operation, list(zip(blocks, ranks, strict=True)), parameters, outputs, np.asarray))
