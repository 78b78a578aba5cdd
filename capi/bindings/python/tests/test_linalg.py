"""The matrix functions, against NumPy's."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sheaf import linalg

DTYPES = [np.float32, np.float64, np.complex64, np.complex128]
SHAPES = [(3, 3), (4, 2, 5), (2, 3, 6, 4), (0, 3, 3), (70, 70)]
SQUARES = [(1, 1), (3, 3), (2, 4, 5, 5), (0, 2, 2), (2, 0, 0)]


def draw(rng, shape, dtype=np.float64):
    values = rng.standard_normal(shape) + 1j * rng.standard_normal(shape)
    return (values if np.dtype(dtype).kind == "c" else values.real).astype(dtype)


def assert_like(actual, expected):
    assert type(actual) is type(expected)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    scale = np.abs(expected).max(initial=1)
    assert_allclose(actual, expected, rtol=0, atol=2000 * np.finfo(expected.dtype).eps * scale)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", SHAPES)
class TestAnyShape:
    @pytest.mark.parametrize("mode", ["reduced", "complete"])
    def test_qr(self, rng, shape, dtype, mode):
        a = draw(rng, shape, dtype)
        result, (q, r) = linalg.qr(a, mode), np.linalg.qr(a, mode)
        assert_like(result.Q, q)
        assert_like(result.R, r)
        assert_like(linalg.qr(a, "r"), np.linalg.qr(a, "r"))

    def test_pivoted_qr(self, rng, shape, dtype):
        a = draw(rng, shape, dtype)
        q, r, p = linalg.qr(a, pivoting=True, positive=True)
        assert_like(q @ r, np.take_along_axis(a, p[..., None, :], -1))
        assert (np.diagonal(r, 0, -2, -1).real > 0).all()
        assert_array_equal(linalg.qr(a, "r", pivoting=True)[1], p)

    @pytest.mark.parametrize("full", [True, False])
    def test_svd(self, rng, shape, dtype, full):
        a, k = draw(rng, shape, dtype), min(shape[-2:])
        result, expected = linalg.svd(a, full), np.linalg.svd(a, full)
        assert [(x.shape, x.dtype) for x in result] == [(x.shape, x.dtype) for x in expected]
        assert_like(result.U[..., :k] * result.S[..., None, :] @ result.Vh[..., :k, :], a)
        assert_like(linalg.svdvals(a), expected[1])
        assert_like(linalg.svd(a, compute_uv=False), expected[1])

    def test_pinv(self, rng, shape, dtype):
        a = draw(rng, shape, dtype)
        assert_like(linalg.pinv(a), np.linalg.pinv(a))

    def test_polar(self, rng, shape, dtype):
        a = draw(rng, shape, dtype)
        u, _, vh = np.linalg.svd(a, full_matrices=False)
        result = linalg.polar(a)
        assert_like(result.u, u @ vh)
        assert_like(result.u @ result.p, a)

    def test_lstsq(self, rng, shape, dtype):
        a, b = draw(rng, shape, dtype), draw(rng, (shape[-2], 2), dtype)
        x, residual, rank = linalg.lstsq(a, b)
        assert_like(x, np.linalg.pinv(a) @ b)
        assert_like(residual, (np.abs(a @ x - b) ** 2).sum(-2))
        assert_array_equal(rank, np.full(shape[:-2], min(shape[-2:])))
        vector = linalg.lstsq(a, b[:, 0])
        assert_like(vector.x, x[..., 0])
        assert_like(vector.residual, residual[..., 0][()])


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", SQUARES)
class TestSquare:
    def test_determinants(self, rng, shape, dtype):
        a = draw(rng, shape, dtype)
        assert_like(linalg.det(a), np.linalg.det(a))
        result, (sign, logabsdet) = linalg.slogdet(a), np.linalg.slogdet(a)
        assert_like(result.sign, sign)
        assert_like(result.logabsdet, logabsdet)

    def test_solve_and_inv(self, rng, shape, dtype):
        a, b = draw(rng, shape, dtype), draw(rng, (3, 1, 1, shape[-1], 2), dtype)
        inverse = np.linalg.inv(a)
        assert_like(linalg.inv(a), inverse)
        assert_like(linalg.solve(a, b), inverse @ b)
        assert_like(linalg.solve(a, b[0, 0, 0, :, 0]), inverse @ b[0, 0, 0, :, 0])


def test_signs_and_rotations(rng):
    a = draw(rng, (50, 3, 3))
    u = linalg.svd(a, fix_signs=True).U
    assert_array_equal(u.max(-2), np.abs(u).max(-2))
    assert_allclose(np.linalg.det(linalg.svd(a, rotations=True).U), 1)
    assert_allclose(np.linalg.det(linalg.polar(a, rotation=True).u), 1)


def test_bad_matrix_gives_nan_and_leaves_the_others():
    a = np.array([np.eye(2), np.ones((2, 2)), np.full((2, 2), np.inf)])
    assert_array_equal(linalg.inv(a), [np.eye(2), np.full((2, 2), np.nan), np.full((2, 2), np.nan)])
    assert_array_equal(np.isnan(linalg.svdvals(a)).all(-1), [False, False, True])


@pytest.mark.parametrize(
    ("first", "second", "common"),
    [("f4", "f4", "f4"), ("f4", "f8", "f8"), ("f4", "i1", "f8"), ("f4", "c8", "c8"), ("?", "c8", "c16")],
)
def test_both_sides_take_numpys_common_dtype(first, second, common):
    a, b = np.eye(2, dtype=first), np.ones(2, second)
    assert linalg.solve(a, b).dtype == np.linalg.solve(a, b).dtype == common


def test_pinv_tolerances():
    a = np.diag([1, 1e-3, 1e-20])
    assert_allclose(linalg.pinv(a), np.diag([1, 1e3, 0]))
    assert_allclose(linalg.pinv(a, rtol=None), np.diag([1, 1e3, 0]))
    assert_allclose(linalg.pinv(a, rtol=-1), np.diag([1, 1e3, 1e20]))
    assert_allclose(linalg.pinv(a, 0.1), np.diag([1, 0, 0]))
    tolerances = np.array([[0.1, 1e-5], [1e-5, 0]])
    assert_allclose(linalg.pinv([a, 2 * a], tolerances), np.linalg.pinv([[a, 2 * a]] * 2, tolerances))


def test_pinv_sees_the_rank_in_single_precision():
    a = np.arange(1, 10, dtype=np.float32).reshape(3, 3)
    assert_like(linalg.pinv(a), np.linalg.pinv(a))


def test_lstsq_weights_and_tolerance(rng):
    a, b, weights = draw(rng, (8, 2)), draw(rng, (8,)), rng.integers(0, 4, (3, 8))
    expected = [np.linalg.lstsq(a.repeat(w, 0), b.repeat(w), rcond=None)[0] for w in weights]
    assert_allclose(linalg.lstsq(a, b, weights=weights).x, expected)
    scaled = a * [1, 1e-18]
    assert linalg.lstsq(scaled, b).rank == 2
    assert linalg.lstsq(scaled, b, 1e-9).rank == linalg.lstsq(scaled, b, rcond=1e-9).rank == 1


def test_out(rng):
    a = draw(rng, (5, 3, 3))
    out = np.empty((5, 3, 3)).transpose(0, 2, 1), np.empty((5, 3), np.float32), np.empty((5, 3, 3), ">f8")
    for given, returned, expected in zip(out, linalg.svd(a, out=out), linalg.svd(a), strict=True):
        assert returned is given
        assert_array_equal(given, expected.astype(given.dtype))


def test_out_may_be_the_input(rng):
    a = draw(rng, (5, 3, 3))
    expected = linalg.qr(a, "r")
    assert linalg.qr(a, "r", out=a) is a
    assert_array_equal(a, expected)


EYE = np.eye(2)
LinAlgError = np.linalg.LinAlgError


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: linalg.qr([1, 2]), LinAlgError, r"a: expected shape \(..., m, n\), got \(2,\)"),
        (lambda: linalg.det(np.ones((2, 3))), LinAlgError, r"\(..., n, n\), got \(2, 3\)"),
        (lambda: linalg.svd(np.ones((2, 3)), rotations=True), LinAlgError, r"\(..., n, n\)"),
        (lambda: linalg.solve(EYE, [1, 2, 3]), LinAlgError, r"b: expected shape \(2,\)"),
        (lambda: linalg.solve(EYE, 1), LinAlgError, r"got \(\)"),
        (lambda: linalg.solve([EYE] * 2, [EYE] * 3), LinAlgError, r"broadcast, got \(2,\) and \(3,\)"),
        (lambda: linalg.lstsq(EYE, EYE, weights=[1]), LinAlgError, "weights: expected shape"),
        (lambda: linalg.lstsq(EYE, EYE, weights=[1, -1]), ValueError, "^weights: expected"),
        (lambda: linalg.lstsq(EYE, EYE, weights=[1, 1j]), TypeError, "weights: expected real"),
        (lambda: linalg.pinv(EYE, np.nan), ValueError, "^rtol: expected"),
        (lambda: linalg.pinv(EYE, 0.1, rtol=0.1), ValueError, "rcond and rtol"),
        (lambda: linalg.qr(EYE, "raw"), ValueError, "mode: expected"),
        (lambda: linalg.svd(EYE, fix_signs=True, rotations=True), ValueError, "fix_signs and rotations"),
        (lambda: linalg.polar(1j * EYE, rotation=True), TypeError, "real matrices with rotation=True"),
        (lambda: linalg.det([["a"]]), TypeError, "got dtype <U1"),
        (lambda: linalg.det(EYE.astype(np.longdouble)), TypeError, "at most 64 bits"),
        (lambda: linalg.qr(EYE, out=EYE), ValueError, "out: expected 2 arrays"),
        (lambda: linalg.det(EYE, out=np.empty(1)), ValueError, r"out: expected shape \(\), got \(1,\)"),
        (lambda: linalg.det(EYE, out=np.empty((), int)), TypeError, "can hold float64, got int64"),
        (lambda: linalg.det(EYE, out=np.broadcast_to(0.0, ())), ValueError, "read-only"),
        (lambda: linalg.det(EYE, out=0.0), TypeError, "got float"),
        (lambda: linalg.det(np.broadcast_to(EYE, (2**55, 2, 2))), MemoryError, "allocate"),
    ],
)
def test_errors(call, error, message):
    with pytest.raises(error, match=message):
        call()
