"""Dask arrays give lazy results with the bits of the in-memory calls."""

import weakref
from collections import Counter

import dask
import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import sheaf
from sheaf import linalg


def refuse_to_compute(*_, **__):
    raise AssertionError("computed while building the graph")


def assert_lazy_and_equal(function, *arrays, scheduler="sync"):
    with dask.config.set(scheduler=refuse_to_compute):
        lazy = function(*arrays)
    expected = function(*dask.compute(*arrays))
    if not isinstance(lazy, tuple):
        lazy, expected = (lazy,), (expected,)
    for array, actual, wanted in zip(lazy, dask.compute(*lazy, scheduler=scheduler), expected, strict=True):
        assert array.shape == actual.shape == wanted.shape
        assert array.dtype == actual.dtype == wanted.dtype
        assert_array_equal(actual, wanted)


def is_searched(result):
    return any(layer.startswith("sheaf-quantile") for layer in result.dask.layers)


@pytest.mark.parametrize("chunks", [(2, 3, 4, 4), (5, 2, 3, 2)])
@pytest.mark.parametrize(
    "function",
    [
        *(linalg.qr, linalg.svd, linalg.svdvals, linalg.det, linalg.slogdet, linalg.inv, linalg.polar),
        lambda a: linalg.qr(a[..., :3], "complete", pivoting=True),
        lambda a: linalg.det(a[0, 0]),
        lambda a: linalg.det(a[..., :0, :0]),
        lambda a: linalg.svd(a[:0]),
        lambda a: linalg.pinv(a[..., :3]),
        lambda a: linalg.pinv(a, np.array([0.5, 0.1, 0])),
        lambda a: linalg.solve(a, a[::-1]),
        lambda a: linalg.solve(a, [1, 2, 3, 4]),
        lambda a: linalg.solve(np.eye(4), a),
        lambda a: linalg.lstsq(a[..., :2], a[0, 0, 0], weights=abs(a[:, :1, 0]) + 1),
    ],
)
def test_matrices(rng, function, chunks):
    assert_lazy_and_equal(function, da.from_array(rng.integers(-9, 9, (5, 3, 4, 4)), chunks))


@pytest.mark.parametrize("chunks", [(30, 2), ((1, 0, 17, 2, 10), 3)])
@pytest.mark.parametrize(
    "function",
    [
        sheaf.nanmedian,
        lambda x: sheaf.median(x, 1, keepdims=True),
        lambda x: sheaf.median(x, ()),
        lambda x: sheaf.nanpercentile(x, [[10, 20], [30, 40]], 0),
        lambda x: sheaf.nanquantile(x, 0.3, 0, method="inverted_cdf", weights=np.arange(30)),
        lambda x: sheaf.quantile(np.eye(30, 5), 0.9, 0, method="inverted_cdf", weights=(x > 0.5) + 1),
        lambda x: sheaf.rolling_quantile(x, [0.1, 0.5], 4, axis=0, min_count=2),
        lambda x: sheaf.rolling_quantile(x, 0.5, 2, axis=0, center=True),
        lambda x: sheaf.rolling_quantile(x, 0.5, 12, axis=0, center=True, min_count=1),
        lambda x: sheaf.rolling_quantile(x, 0.5, 29, axis=0, min_count=1),
        lambda x: sheaf.rolling_quantile(x, 0.5, 50, axis=0, center=True, min_count=1),
        lambda x: sheaf.grouped_quantile(x, np.arange(30) % 4, [0.5], axis=0),
        lambda x: sheaf.grouped_quantile(x, x[:, 0] > 0.5, 0.5, axis=0, groups=2),
    ],
)
def test_short_slices(rng, function, chunks):
    x = rng.random((30, 5), np.float32)
    x[7, 1] = np.nan
    assert_lazy_and_equal(function, da.from_array(x, chunks))


LENGTH = 400_000
CUTS = (1, 0, 150_000, 49_999, 200_000)
DATA = {
    "normal": lambda rng: rng.standard_normal(LENGTH, np.float32),
    "sorted": lambda rng: np.arange(LENGTH, dtype=np.float64),
    "tied": lambda rng: rng.integers(0, 3, LENGTH, np.int8),
    "boolean": lambda rng: rng.random(LENGTH) < 0.5,
    "byte-swapped": lambda rng: rng.random(LENGTH).astype(">f4"),
    "with NaN": lambda rng: np.where(rng.random(LENGTH) < 0.3, np.nan, rng.random(LENGTH)),
    "only NaN": lambda rng: np.full(LENGTH, np.nan),
    "times": lambda rng: rng.integers(0, 2**62, LENGTH).view("M8[ns]"),
    "with NaT": lambda rng: np.where(rng.random(LENGTH) < 0.3, -(2**63), rng.integers(0, 2**62, LENGTH)).view(
        "m8[s]"
    ),
    "only NaT": lambda rng: np.full(LENGTH, "NaT", "M8[s]"),
}


@pytest.mark.parametrize("data", DATA)
@pytest.mark.parametrize(
    "function",
    [sheaf.median, lambda x: sheaf.nanquantile(x, [0, 0.37, 1], method="nearest"), sheaf.nanmedian],
)
def test_long_slice(rng, data, function):
    x = da.from_array(DATA[data](rng), (CUTS,))
    assert is_searched(function(x))
    assert_lazy_and_equal(function, x)


@pytest.mark.parametrize("scheduler", ["threads", "processes"])
@pytest.mark.parametrize("dtype", ["i4", "M8[s]"])
def test_several_long_slices(rng, scheduler, dtype):
    x = da.from_array(rng.integers(0, 10**9, (500, 3, 500)).astype(dtype), (70, 2, 100))
    assert is_searched(sheaf.median(x, (2, 0)))
    assert_lazy_and_equal(lambda x: sheaf.quantile(x, [0.5, 0.1], (2, 0)), x, scheduler=scheduler)


def test_long_slices_from_shared_work_or_of_unknown_length():
    x = da.random.default_rng(1).random(LENGTH, chunks=50_000)
    with dask.annotate(priority=1):
        annotated = x + 1
    for derived in (x - x.mean(), x[x > 0.5], x[x > 2], x.rechunk(70_000), annotated, x.persist()):
        assert is_searched(sheaf.median(derived))
        assert_lazy_and_equal(sheaf.median, derived)


def test_short_slices_in_unknown_number(rng):
    x = da.from_array(rng.random((30, 4)), (7, 2))
    x = x[x[:, 0] > 0.5]
    assert_array_equal(sheaf.median(x, 1).compute(), sheaf.median(x.compute(), 1))


def test_blocks_are_made_at_most_three_times_and_not_kept():
    made, alive, most_alive = Counter(), weakref.WeakValueDictionary(), [0]

    def make(block_id):
        made[block_id] += 1
        alive[block_id] = block = np.random.default_rng(block_id).random(100_000)
        most_alive[0] = max(most_alive[0], len(alive))
        return block

    x = da.map_blocks(make, chunks=((100_000,) * 40,), meta=np.empty(0))
    result = sheaf.median(x).compute(scheduler="sync")
    assert (len(made), most_alive[0]) == (40, 1)
    assert max(made.values()) <= 3
    assert result == np.median(x.compute())


def test_blocks_that_change_are_noticed(rng):
    x = da.map_blocks(lambda: rng.random(100_000), chunks=((100_000,) * 4,), meta=np.empty(0))
    with pytest.raises(ValueError, match="persist"):
        sheaf.median(x).compute(scheduler="sync")


def test_masks(rng):
    x = da.ma.masked_less(da.from_array(rng.integers(0, 1000, LENGTH), 100_000), 300)
    assert_lazy_and_equal(sheaf.nanmedian, x)
    with pytest.raises(TypeError, match="masked"):
        sheaf.median(x).compute()


def test_errors():
    x = da.ones((4, 4), chunks=2)
    with pytest.raises(TypeError, match="out: expected None"):
        linalg.det(x, out=np.empty(()))
    with pytest.raises(np.linalg.LinAlgError, match="broadcast"):
        linalg.solve(da.ones((3, 4, 4)), da.ones((2, 4, 4)))
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        linalg.qr(x[x[:, 0] > 0])
    with pytest.raises(ValueError, match="groups: expected their number"):
        sheaf.grouped_quantile(x, x[0] > 0, 0.5)
