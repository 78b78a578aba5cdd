"""Quantiles of slices, windows and groups, against NumPy's."""

from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import sheaf

METHODS = [
    *("inverted_cdf", "averaged_inverted_cdf", "closest_observation", "interpolated_inverted_cdf", "hazen"),
    *("weibull", "linear", "median_unbiased", "normal_unbiased", "lower", "higher", "nearest", "midpoint"),
]


def assert_like(actual, expected):
    assert (type(actual), actual.shape, actual.dtype) == (type(expected), expected.shape, expected.dtype)
    assert_allclose(actual, expected, rtol=1e-6)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("dtype", ["f4", "f8", "i2", "u8"])
def test_methods(rng, method, dtype):
    x, q = rng.uniform(1, 1000, (4, 23)).astype(dtype), [0.9, 0, 0.31, 1]
    assert_like(sheaf.quantile(x, q, 1, method=method), np.quantile(x, q, 1, method=method))


@pytest.mark.parametrize("axis", [None, 0, -1, (2, 0), [0, 1, 2], np.int8(1)])
@pytest.mark.parametrize("q", [30, [30], [[10, 20, 30], [40, 50, 60]], []])
@pytest.mark.parametrize("keepdims", [False, True])
def test_shapes(rng, axis, q, keepdims):
    x = rng.random((3, 4, 5))
    expected = np.percentile(x, q, axis, keepdims=keepdims)
    assert_like(sheaf.percentile(x, q, axis, keepdims=keepdims), expected)
    assert_like(sheaf.median(x, axis, keepdims=keepdims), np.median(x, axis, keepdims=keepdims))


def test_no_axes_to_reduce():
    assert_like(sheaf.median(3), np.float64(3))
    assert_like(sheaf.quantile([1, 2], [0.5], (), keepdims=True), np.array([[1.0, 2.0]]))


def test_dtypes():
    assert_like(sheaf.quantile(np.float32([1, 2]), 0.5), np.float32(1.5))
    assert_like(sheaf.median(np.float16([1, 2])), np.float16(1.5))
    assert_like(sheaf.median([True, False]), np.float64(0.5))
    assert_like(sheaf.median([Fraction(1, 2), 1]), np.float64(0.75))
    assert sheaf.quantile([True, False], 0.5, method="higher") is np.True_
    assert sheaf.quantile([0, 2**62 + 1], 1) == 2**62 + 1


def test_nan(rng):
    x = rng.random((3, 9))
    x[0, 2] = np.nan
    assert_like(sheaf.median(x, 1), np.median(x, 1))
    assert_like(sheaf.nanmedian(x, 1), np.nanmedian(x, 1))
    assert_like(sheaf.nanquantile(x, [0.2], 1), np.nanquantile(x, [0.2], 1))
    assert_like(sheaf.nanpercentile(x, 20), np.nanpercentile(x, 20))
    assert np.isnan(sheaf.quantile(np.empty((2, 0), int), 0.5, 1, method="lower")).all()


def test_weights(rng):
    x, weights, q = rng.integers(0, 99, (3, 2, 4)), rng.integers(1, 4, (4, 3)), [0.13, 0.71]
    slices = [x[:, i].T.repeat(weights.ravel()) for i in range(2)]
    expected = np.quantile(slices, q, 1, method="inverted_cdf")
    assert_like(sheaf.quantile(x, q, (2, 0), method="inverted_cdf", weights=weights), expected)
    each = np.broadcast_to(weights.T[:, None], x.shape)
    assert_like(sheaf.quantile(x, q, (0, 2), method="inverted_cdf", weights=each), expected)


def test_out(rng):
    x, out = rng.random((3, 5)), np.empty((2, 3), np.float32)
    assert sheaf.quantile(x, [0.1, 0.2], 1, out) is out
    assert_allclose(out, np.quantile(x, [0.1, 0.2], 1), rtol=1e-6)
    assert_array_equal(sheaf.median([1, 2], out=np.empty(1)), [1.5])


@pytest.mark.parametrize("dtype", ["M8[ns]", "m8[s]", ">M8[ns]"])
def test_times_keep_every_tick(dtype):
    nat, start = np.iinfo(np.int64).min, 2**60 + 1
    ticks = np.array([[start, start + 8, start + 2], [start, nat, start + 2], [nat, nat, nat]])
    x = ticks.view(dtype.lstrip(">")).astype(dtype)
    assert sheaf.median(x, 1).dtype == dtype.lstrip(">")
    assert_array_equal(sheaf.median(x, 1).view(np.int64), [start + 2, nat, nat])
    assert_array_equal(sheaf.nanmedian(x, 1).view(np.int64), [start + 2, start + 1, nat])
    assert_array_equal(sheaf.nanmedian(x, 0).view(np.int64), [start, start + 8, start + 2])
    weighted = sheaf.nanquantile(x, 0.5, 1, method="inverted_cdf", weights=[1, 9, 2])
    assert_array_equal(weighted.view(np.int64), [start + 8, start + 2, nat])
    assert np.isnat(sheaf.median(x[:0]))


def test_rolling_along_an_axis(rng):
    x, q = rng.integers(0, 50, (20, 3)), [0.25, 0.5]
    windows = np.lib.stride_tricks.sliding_window_view(x, 4, axis=0)
    result = sheaf.rolling_quantile(x, q, 4, axis=0, method="hazen")
    assert_like(result[:, 3:], np.quantile(windows, q, -1, method="hazen"))
    assert np.isnan(result[:, :3]).all()


def test_groups_along_an_axis(rng):
    x, labels = rng.random((30, 2)), rng.integers(-1, 3, 30)
    expected = np.stack([np.quantile(x[labels == label], [0.1, 0.5], 0) for label in range(3)], 1)
    assert_like(sheaf.grouped_quantile(x, labels, [0.1, 0.5], axis=0), expected)
    assert np.isnan(sheaf.grouped_quantile(x, labels, 0.5, axis=0, groups=4)[3]).all()
    assert sheaf.grouped_quantile([], [], 0.5).shape == (0,)
    assert_array_equal(sheaf.grouped_quantile([1, np.nan, 3], [False, True, True], 0.5), [1, np.nan])


X = np.ones((2, 3))
WEIGHTED = {"method": "inverted_cdf"}


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: sheaf.quantile(X, 1.5), ValueError, r"Quantiles must be in the range \[0, 1\], got 1.5"),
        (lambda: sheaf.percentile(X, [np.nan]), ValueError, r"Percentiles .* \[0, 100\], got nan"),
        (lambda: sheaf.quantile(X, 0.5, method="best"), ValueError, "method: expected one of"),
        (lambda: sheaf.median(X, 2), getattr(np, "exceptions", np).AxisError, "axis 2 is out of bounds"),
        (lambda: sheaf.median(X, (1, -1)), ValueError, "each axis once"),
        (lambda: sheaf.median(X, 1.0), TypeError, "integer"),
        (lambda: sheaf.median(1j * X), TypeError, "a: expected real numbers, got dtype complex128"),
        (lambda: sheaf.median(X, out=np.empty(2)), ValueError, "out: expected shape"),
        (lambda: sheaf.quantile(X, 0.5, weights=X), ValueError, "'inverted_cdf'"),
        (lambda: sheaf.quantile(X, 0.5, weights=-X, **WEIGHTED), ValueError, "^weights: expected finite"),
        (lambda: sheaf.quantile(X, 0.5, weights=X[0], **WEIGHTED), TypeError, "weights: expected an axis"),
        (lambda: sheaf.quantile(X, 0.5, 0, weights=X[0], **WEIGHTED), ValueError, r"\(2, 3\) or \(2,\)"),
        (lambda: sheaf.rolling_quantile(X, 0.5, 0), ValueError, "window: expected 1 or more, got 0"),
        (lambda: sheaf.rolling_quantile(X, 0.5, 2.0), TypeError, "window: expected an integer"),
        (lambda: sheaf.rolling_quantile(X, 0.5, 2, min_count=3), ValueError, "min_count: expected at most"),
        (lambda: sheaf.grouped_quantile(X, [0, 1], 0.5), ValueError, r"labels: expected shape \(3,\)"),
        (lambda: sheaf.grouped_quantile(X, X[0], 0.5), TypeError, "labels: expected integers"),
        (lambda: sheaf.grouped_quantile(X, [0, 1, 2], 0.5, groups=2), ValueError, "^labels: .* groups=2"),
        (lambda: sheaf.median([1, None]), TypeError, "NoneType"),
    ],
)
def test_errors(call, error, message):
    with pytest.raises(error, match=message):
        call()
