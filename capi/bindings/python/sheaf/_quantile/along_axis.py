"""Quantiles of rolling windows and of groups, as pandas has them, along any axis of an array."""

import math
import sys

from .._arrays import Array, addressable
from .._call import checked_integer
from .._kinds import is_lazy, take_another
from . import in_memory
from .request import Method, checked_axis, interpolated_dtype, make_request, take_data, take_q, with_q_shape


def rolling_quantile(
    x: Array,
    q: Array,
    window: int,
    *,
    axis: int = -1,
    center: bool = False,
    min_count: int | None = None,
    method: Method = "linear",
) -> Array:
    """The quantiles of a window that moves along `axis`, as pandas' `rolling(window).quantile(q)`.

    NaN and masked elements are left out. The result has the shape of `q`, then that of `x`.

    Args:
        center: The window surrounds each element, with the odd one before it. Otherwise it ends there.
        min_count: A window with fewer numbers gives NaN. The default is `window`.

    >>> sheaf.rolling_quantile([1, 9, 2, 8, 3], 0.5, 3)
    array([nan, nan,  2.,  8.,  3.])
    >>> sheaf.rolling_quantile([1, 9, 2, 8, 3], 0.5, 3, center=True, min_count=1)
    array([5. , 2. , 8. , 3. , 5.5])
    """
    x, give = take_data("x", x, skip_nan=True)
    q = take_q(q)
    axis = checked_axis(axis, x.ndim)
    window = min(checked_integer("window", window, 1), sys.maxsize)
    least = window if min_count is None else max(1, checked_integer("min_count", min_count, 0))
    if least > window:
        raise ValueError(f"min_count: expected at most the window's {window}, got {min_count}")
    after = (window - 1) // 2 if center else 0
    before = window - 1 - after
    request = make_request(q, method, True, interpolated_dtype(x.dtype))
    if is_lazy(x):
        from . import lazy

        return with_q_shape(lazy.rolling(x, axis, before, after, least, request), q)
    result = in_memory.rolling(
        addressable(x), axis=axis, before=before, after=after, least=least, request=request
    )
    return give(with_q_shape(result, q))


def grouped_quantile(
    x: Array,
    labels: Array,
    q: Array,
    *,
    axis: int = -1,
    groups: int | None = None,
    method: Method = "linear",
    skip_nan: bool = False,
) -> Array:
    """The quantiles of the groups along `axis`, as pandas' `groupby(labels).quantile(q)`.

    The result has the shape of `q`, then that of `x` with `groups` at `axis`. An empty group gives NaN.

    Args:
        labels: The group of each place along the axis, from 0, in any order. A negative one leaves it out.
        groups: How many there are. The default is one more than the largest label.
        skip_nan: Leaves out NaN and masked elements, as pandas does.

    >>> sheaf.grouped_quantile([1, 10, 3, 30, 99], [0, 2, 0, 2, -1], 0.5)
    array([ 2., nan, 20.])
    """
    x, give = take_data("x", x, skip_nan)
    labels, give = take_another("labels", labels, give)
    q = take_q(q)
    axis = checked_axis(axis, x.ndim)
    if labels.size == 0:  # NumPy makes floats of an empty list
        labels = labels.astype(int)
    if labels.dtype.kind not in "biu":
        raise TypeError(
            f"labels: expected integers, as from numpy.unique's return_inverse, got dtype {labels.dtype}"
        )
    if labels.ndim != 1 or (labels.shape[0] != x.shape[axis] and not math.isnan(x.shape[axis])):
        raise ValueError(f"labels: expected shape ({x.shape[axis]},), got {labels.shape}")
    if groups is None:
        if is_lazy(labels):
            raise ValueError("groups: expected their number, as the labels are lazy, got None")
        groups = max(0, int(labels.max()) + 1) if labels.size else 0
    groups = checked_integer("groups", groups, 0)
    request = make_request(q, method, skip_nan, interpolated_dtype(x.dtype))
    if is_lazy(x) or is_lazy(labels):
        from . import lazy

        return with_q_shape(lazy.grouped(x, labels, groups, axis, request), q)
    result = in_memory.grouped(addressable(x), addressable(labels), groups=groups, axis=axis, request=request)
    return give(with_q_shape(result, q))
