"""The arguments that all quantile functions share, checked and put in the C ABI's terms."""

import operator
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._arrays import FLOAT64, Array, DType, converted, float_dtype, native, require_real
from .._kinds import Give, take

Method: TypeAlias = Literal[
    "inverted_cdf",
    "averaged_inverted_cdf",
    "closest_observation",
    "interpolated_inverted_cdf",
    "hazen",
    "weibull",
    "linear",
    "median_unbiased",
    "normal_unbiased",
    "lower",
    "higher",
    "nearest",
    "midpoint",
]
Axis: TypeAlias = int | Sequence[int] | None
Axes: TypeAlias = tuple[int, ...]

PICKING_METHODS = frozenset(("inverted_cdf", "closest_observation", "lower", "higher", "nearest"))
_METHODS = {name: getattr(_native, f"METHOD_{name.upper()}") for name in get_args(Method)}
_AxisError: Any = getattr(np, "exceptions", np).AxisError  # it moved in NumPy 1.25


class Request(NamedTuple):
    q: tuple[float, ...]  # not an array, which may arrive unaligned from another process
    method: int
    skip_nan: bool
    dtype: DType  # of the result

    @property
    def q_vector(self) -> NDArray[np.float64]:
        return np.array(self.q, FLOAT64)

    @property
    def flags(self) -> int:
        return _native.QUANTILE_SKIP_NAN if self.skip_nan else 0


def make_request(q: NDArray[Any], method: Method, skip_nan: bool, dtype: DType) -> Request:
    if method not in _METHODS:
        raise ValueError(f"method: expected one of {', '.join(_METHODS)}, got {method!r}")
    return Request(tuple(q.ravel().tolist()), _METHODS[method], skip_nan, dtype)


def _numbers(name: str, array: Array) -> Array:
    """An array of real numbers in a dtype of the library's. Python objects become float64."""
    if array.dtype.kind == "O":
        return (array[None] + 0).astype(FLOAT64)[0, ...]  # the sum refuses None and text, unlike the cast
    require_real(name, array.dtype)
    return converted(array, native(array.dtype))


def take_data(name: str, value: Array, skip_nan: bool, times: bool = False) -> tuple[Array, Give]:
    array, give = take(name, value, skip_nan)
    if times and array.dtype.kind in "mM":
        return converted(array, native(array.dtype)), give
    return _numbers(name, array), give


def take_q(q: Array, whole: int = 1) -> NDArray[Any]:
    """The probabilities as an array of q's shape. `whole` is 100 for percentages."""
    given: NDArray[Any] = _numbers("q", np.asarray(take("q", q)[0]))
    if given.dtype.kind == "V":
        given = converted(given, FLOAT64)
    if given.ndim > 2:
        raise ValueError(f"q: expected at most 2 axes, got shape {given.shape}")
    for value in given.ravel().tolist():
        if not 0 <= value <= whole:
            name = "Quantiles" if whole == 1 else "Percentiles"
            raise ValueError(f"{name} must be in the range [0, {whole}], got {value}")
    return given if whole == 1 else np.asarray(given / whole)


def take_weights(weights: Array) -> Array:
    return _numbers("weights", take("weights", weights)[0])


def interpolated_dtype(dtype: DType) -> DType:
    return dtype if dtype.kind in "mM" else float_dtype("a", dtype)


def checked_axis(axis: int, rank: int) -> int:
    axis = operator.index(axis)
    if not -rank <= axis < rank:
        raise _AxisError(axis, rank)
    return axis % rank


def checked_axes(axis: Axis, rank: int) -> Axes:
    if axis is None:
        return tuple(range(rank))
    given: Any = axis if type(axis) is not int and np.ndim(axis) else (axis,)
    axes = tuple(checked_axis(each, rank) for each in given)
    if len(set(axes)) < len(axes):
        raise ValueError(f"axis: expected each axis once, got {axis}")
    return axes


def with_q_shape(result: Array, q: NDArray[Any]) -> Array:
    """Gives the leading axis of a result the shape of q."""
    if q.ndim == 0:
        return result[0, ...]
    return result if q.ndim == 1 else result.reshape(q.shape + result.shape[1:])
