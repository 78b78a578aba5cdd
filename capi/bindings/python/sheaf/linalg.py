"""`numpy.linalg` for stacks of matrices, which lie along the last two axes.

A matrix with a NaN or an infinity, or a singular one where an inverse is needed, gets NaN and leaves the
others alone. Only a bad shape raises `LinAlgError`. `out` is an array, or a tuple with one for each result.
"""

import math
from typing import Any, Literal, NamedTuple, overload

import numpy as np
from numpy.linalg import LinAlgError
from numpy.typing import NDArray

from . import _native
from ._arrays import (
    FLOAT64,
    INT64,
    Array,
    common_dtype,
    converted,
    float_dtype,
    real_dtype,
    require_real,
)
from ._call import Settings
from ._kinds import Give, is_lazy, keeps_dtype, take, take_another
from ._stacks import Output, run

__all__ = ["LinAlgError", "det", "inv", "lstsq", "pinv", "polar", "qr", "slogdet", "solve", "svd", "svdvals"]


class QRResult(NamedTuple):
    Q: Array
    R: Array


class PivotedQRResult(NamedTuple):
    Q: Array
    R: Array
    P: Array


class SVDResult(NamedTuple):
    U: Array
    S: Array
    Vh: Array


class SlogdetResult(NamedTuple):
    sign: Array
    logabsdet: Array


class LstsqResult(NamedTuple):
    x: Array
    residual: Array
    rank: Array


class PolarResult(NamedTuple):
    u: Array
    p: Array


# ---- Arguments ----

_UNIT_FREE_RTOL = -1.0  # any negative tolerance has the library judge rank without regard to units
_NUMPY_PINV_RTOL = 1e-15
_NOT_GIVEN: Any = object()


def _matrices(a: Array, square: bool = False) -> tuple[Array, int, int, Give]:
    """The stack in a float dtype, the sides of its matrices, and the way back for results."""
    a, give = take("a", a)
    shape = a.shape
    if len(shape) < 2 or (square and shape[-2] != shape[-1]):
        raise LinAlgError(f"a: expected shape (..., {'n' if square else 'm'}, n), got {shape}")
    if is_lazy(a) and math.isnan(shape[-2] + shape[-1]):
        raise ValueError("a: expected matrices of known size; call compute_chunk_sizes() on it")
    return converted(a, float_dtype("a", a.dtype)), shape[-2], shape[-1], give


def _system(a: Array, b: Array, square: bool) -> tuple[Array, Array, int, Give]:
    """Both sides of a @ x = b in one dtype, the axes of one right-hand side, and the way back for results."""
    a, m, _, give_a = _matrices(a, square)
    b, give = take("b", b)
    rank = 1 if b.ndim == 1 else 2
    if b.ndim == 0 or b.shape[-rank] != m:
        raise LinAlgError(
            f"b: expected shape ({m},) or (..., {m}, k) for a of shape {a.shape}, got {b.shape}"
        )
    dtype = common_dtype(a.dtype, float_dtype("b", b.dtype))
    return converted(a, dtype), converted(b, dtype), rank, give_a if keeps_dtype(give_a) else give


def _check_rotation(name: str, a: Array) -> None:
    if a.dtype.kind == "c":
        raise TypeError(f"a: expected real matrices with {name}=True, got dtype {a.dtype}")


def _checked_rtol(rtol: Array) -> Array:
    rtol = take("rtol", rtol)[0]
    require_real("rtol", rtol.dtype)
    return converted(rtol, FLOAT64)


# ---- Forms that the C ABI lacks. They have the signature of a function of _native. ----

_Failure = tuple[int, str] | None


def _solve_vector(settings: Settings, a: Array, b: Array, x: Array) -> _Failure:
    return _native.solve(settings, a, b[:, None], x[..., None])


def _lstsq_unweighted(settings: Settings, a: Array, b: Array, *rest: Array) -> _Failure:
    return _lstsq(settings, a, b, None, *rest)


def _lstsq(settings: Settings, a: Array, b: Array, *rest: Array) -> _Failure:
    *middle, x, residual, rank = rest
    if b.ndim == 1:
        b, x, residual = b[:, None], x[..., None], residual[..., None]
    return _native.lstsq(settings, a, b, *middle, x, residual, rank)


def _pinv_each(settings: Settings, a: Array, rtol: NDArray[Any], inverse: Array) -> _Failure:
    """With a tolerance for each matrix: one call for each distinct value."""
    batch = inverse.shape[:-2]
    a, rtol = np.broadcast_to(a, (1, *batch, *a.shape[-2:])), np.broadcast_to(rtol, (1, *batch))
    order = np.argsort(rtol, axis=None)
    values, starts = np.unique(rtol.ravel()[order], return_index=True)
    for value, members in zip(values, np.split(order, starts[1:]), strict=False):
        chosen = np.unravel_index(members, rtol.shape)
        part = np.empty((len(members), *inverse.shape[-2:]), a.dtype)
        if failure := _native.pinv(settings, a[chosen], value, part):
            return failure
        inverse[None][chosen] = part
    return None


# ---- Factorisations ----


@overload
def qr(
    a: Array,
    mode: Literal["reduced", "complete"] = ...,
    *,
    pivoting: Literal[False] = ...,
    positive: bool = ...,
    out: Array = ...,
) -> QRResult: ...
@overload
def qr(
    a: Array,
    mode: Literal["reduced", "complete", "r"] = ...,
    *,
    pivoting: bool = ...,
    positive: bool = ...,
    out: Array = ...,
) -> Any: ...
def qr(
    a: Array, mode: str = "reduced", *, pivoting: bool = False, positive: bool = False, out: Array = None
) -> Any:
    """A = Q @ R, as `numpy.linalg.qr`, with LAPACK's signs.

    Args:
        mode: With k = min(m, n), "reduced" gives (Q, R) of shapes (..., m, k) and (..., k, n); "complete"
            gives (..., m, m) and (..., m, n); "r" gives R alone.
        pivoting: Orders the columns so that R's diagonal shrinks, and adds a last result P: column j of
            Q @ R is column P[j] of A.
        positive: Makes R's diagonal non-negative.

    >>> sheaf.linalg.qr([[3, 0], [4, 5]], positive=True).R
    array([[5., 4.],
           [0., 3.]])
    """
    if mode not in ("reduced", "complete", "r"):
        raise ValueError(f"mode: expected 'reduced', 'complete' or 'r', got {mode!r}")
    a, m, n, give = _matrices(a)
    k = m if mode == "complete" else min(m, n)
    flags = (_native.QR_COMPLETE if mode == "complete" else 0) | (_native.QR_POSITIVE if positive else 0)
    factors: list[Output] = [None if mode == "r" else ((m, k), a.dtype), ((k, n), a.dtype)]
    if pivoting:
        results = run(_native.qr_pivoted, [(a, 2)], [flags], [*factors, ((n,), INT64)], give, out)
        return tuple(results) if mode == "r" else PivotedQRResult(*results)
    results = run(_native.qr, [(a, 2)], [flags], factors, give, out)
    return results[0] if mode == "r" else QRResult(*results)


@overload
def svd(
    a: Array,
    full_matrices: bool = ...,
    compute_uv: Literal[True] = ...,
    hermitian: bool = ...,
    *,
    fix_signs: bool = ...,
    rotations: bool = ...,
    out: Array = ...,
) -> SVDResult: ...
@overload
def svd(
    a: Array,
    full_matrices: bool = ...,
    compute_uv: bool = ...,
    hermitian: bool = ...,
    *,
    fix_signs: bool = ...,
    rotations: bool = ...,
    out: Array = ...,
) -> Any: ...
def svd(
    a: Array,
    full_matrices: bool = True,
    compute_uv: bool = True,
    hermitian: bool = False,
    *,
    fix_signs: bool = False,
    rotations: bool = False,
    out: Array = None,
) -> Any:
    """A = U @ diag(S) @ Vh with S descending, as `numpy.linalg.svd`.

    Args:
        full_matrices: U and Vh are square. Otherwise they have min(m, n) columns and rows.
        compute_uv: If false, the result is S alone.
        hermitian: Accepted and not needed. Both triangles are read.
        fix_signs: In each of U's first min(m, n) columns, the entry of largest magnitude is positive.
        rotations: For real, square matrices: det U = det Vh = 1, and the last of S has the sign of det A.

    >>> sheaf.linalg.svd([[0, 2], [1, 0]], rotations=True).S
    array([ 2., -1.])
    """
    a, m, n, give = _matrices(a, square=rotations)
    flags = (_native.SVD_FULL if full_matrices else 0) | (_native.SVD_FIX_SIGNS if fix_signs else 0)
    if rotations:
        if fix_signs:
            raise ValueError("expected at most one of fix_signs and rotations, got both")
        _check_rotation("rotations", a)
        flags |= _native.SVD_ROTATIONS
    dtype, k = a.dtype, min(m, n)
    values = ((k,), real_dtype(dtype))
    if not compute_uv:
        return run(_native.svd, [(a, 2)], [flags], [None, values, None], give, out)[0]
    u, vh = ((m, m), (n, n)) if full_matrices else ((m, k), (k, n))
    return SVDResult(*run(_native.svd, [(a, 2)], [flags], [(u, dtype), values, (vh, dtype)], give, out))


def svdvals(x: Array, /, *, out: Array = None) -> Array:
    """The singular values in descending order, as `numpy.linalg.svdvals`.

    >>> sheaf.linalg.svdvals([[[0, 2], [1, 0]], [[3, 0], [0, -4]]])
    array([[2., 1.],
           [4., 3.]])
    """
    return svd(x, False, False, out=out)


def polar(a: Array, *, rotation: bool = False, out: Array = None) -> PolarResult:
    """A = u @ p, as `scipy.linalg.polar`: u has orthonormal columns or rows, and p is positive semidefinite.

    Args:
        rotation: For real, square matrices: u is the rotation nearest to A, and the smallest eigenvalue of p
            takes the sign of det A.

    >>> np.allclose(sheaf.linalg.polar([[0, -2], [3, 0]]).u, [[0, -1], [1, 0]])
    True
    """
    a, m, n, give = _matrices(a, square=rotation)
    if rotation:
        _check_rotation("rotation", a)
    flags = _native.POLAR_ROTATION if rotation else 0
    return PolarResult(
        *run(_native.polar, [(a, 2)], [flags], [((m, n), a.dtype), ((n, n), a.dtype)], give, out)
    )


# ---- Determinants ----


def det(a: Array, *, out: Array = None) -> Array:
    """The determinants, as `numpy.linalg.det`.

    >>> sheaf.linalg.det([[[1, 2], [3, 4]], [[1, 2], [2, 4]]])
    array([-2.,  0.])
    """
    a, _, _, give = _matrices(a, square=True)
    return run(_native.det, [(a, 2)], (), [((), a.dtype)], give, out)[0]


def slogdet(a: Array, *, out: Array = None) -> SlogdetResult:
    """The sign and the natural logarithm of the magnitude of each determinant, as `numpy.linalg.slogdet`.

    >>> sign, logabsdet = sheaf.linalg.slogdet(-1e200 * np.eye(3))
    >>> print(sign, round(logabsdet / np.log(10)))
    -1.0 600
    """
    a, _, _, give = _matrices(a, square=True)
    outputs = [((), a.dtype), ((), real_dtype(a.dtype))]
    return SlogdetResult(*run(_native.slogdet, [(a, 2)], (), outputs, give, out))


# ---- Solvers ----


def solve(a: Array, b: Array, *, out: Array = None) -> Array:
    """The solutions of a @ x = b, as `numpy.linalg.solve`. A singular matrix gives NaN.

    `b` is one vector if it has one axis, and otherwise a stack of matrices whose batch axes broadcast.

    >>> sheaf.linalg.solve([[[2, 0], [0, 4]], [[1, 1], [1, 1]]], [2, 2])
    array([[1. , 0.5],
           [nan, nan]])
    """
    a, b, rank, give = _system(a, b, square=True)
    operation = _solve_vector if rank == 1 else _native.solve
    return run(operation, [(a, 2), (b, rank)], (), [(b.shape[-rank:], a.dtype)], give, out)[0]


def inv(a: Array, *, out: Array = None) -> Array:
    """The inverses, as `numpy.linalg.inv`. A singular matrix gives NaN.

    >>> sheaf.linalg.inv([[2, 1], [1, 1]])
    array([[ 1., -1.],
           [-1.,  2.]])
    """
    a, n, _, give = _matrices(a, square=True)
    return run(_native.inverse, [(a, 2)], (), [((n, n), a.dtype)], give, out)[0]


def pinv(
    a: Array, rcond: Array = None, hermitian: bool = False, *, rtol: Array = _NOT_GIVEN, out: Array = None
) -> Array:
    """The pseudo-inverses, as `numpy.linalg.pinv`.

    Args:
        rcond, rtol: Two names for one tolerance, a number or one for each matrix. Singular values at or below
            it times the largest count as zero. rtol=None is max(m, n) * eps. A negative one judges rank as
            `lstsq` does by default. The default is NumPy's 1e-15 in double precision, and negative below it.
        hermitian: Accepted and not needed. Both triangles are read.

    >>> sheaf.linalg.pinv([[1, 1], [1, 1]]).round(6)
    array([[0.25, 0.25],
           [0.25, 0.25]])
    """
    a, m, n, give = _matrices(a)
    precision = real_dtype(a.dtype)
    if rtol is _NOT_GIVEN:
        default = _NUMPY_PINV_RTOL if precision == FLOAT64 else _UNIT_FREE_RTOL
        rtol = default if rcond is None else rcond
    elif rcond is not None:
        raise ValueError("expected at most one of rcond and rtol, got both")
    elif rtol is None:
        rtol = max(m, n) * float(np.finfo(FLOAT64 if precision == FLOAT64 else np.float32).eps)
    outputs = [((n, m), a.dtype)]
    if not isinstance(rtol, float) and (rtol := _checked_rtol(rtol)).ndim:
        return run(_pinv_each, [(a, 2), (rtol, 0)], (), outputs, give, out)[0]
    return run(_native.pinv, [(a, 2)], [float(rtol)], outputs, give, out)[0]


def lstsq(
    a: Array,
    b: Array,
    rtol: float | None = None,
    *,
    weights: Array = None,
    skip_nan: bool = False,
    rcond: float | None = None,
    out: Array = None,
) -> LstsqResult:
    """The x of least norm that minimises sum(weights * abs(a @ x - b) ** 2), that sum, and the rank of a.

    This is `numpy.linalg.lstsq` over stacks, without the singular values. `b` is as for `solve`.

    Args:
        rtol, rcond: Two names for one tolerance. Singular values at or below it times the largest count as
            zero. By default, or if it is negative, rank does not depend on the units of the columns.
        weights: Of shape (..., m), finite and non-negative. A row of weight 0 is left out.
        skip_nan: Leaves out each row with a NaN in a or b.

    >>> line = [[1, 0], [1, 1], [1, 2], [1, 3]]
    >>> sheaf.linalg.lstsq(line, [1, 3, np.nan, 7], skip_nan=True).x.round(6)
    array([1., 2.])
    """
    if rtol is not None and rcond is not None:
        raise ValueError("expected at most one of rcond and rtol, got both")
    rtol = next(value for value in (rtol, rcond, _UNIT_FREE_RTOL) if value is not None)
    a, b, rank, give = _system(a, b, square=False)
    m, n = a.shape[-2:]
    inputs = [(a, 2), (b, rank)]
    if weights is not None:
        weights, give = take_another("weights", weights, give)
        require_real("weights", weights.dtype)
        if weights.shape[-1:] != (m,):
            raise LinAlgError(
                f"weights: expected shape (..., {m}) for a of shape {a.shape}, got {weights.shape}"
            )
        inputs.append((weights, 1))
    sides = () if rank == 1 else b.shape[-1:]
    outputs = [((n, *sides), a.dtype), (sides, real_dtype(a.dtype)), ((), INT64)]
    parameters = [float(rtol), _native.LSTSQ_SKIP_NAN if skip_nan else 0]
    operation = _lstsq_unweighted if weights is None else _lstsq
    return LstsqResult(*run(operation, inputs, parameters, outputs, give, out))
