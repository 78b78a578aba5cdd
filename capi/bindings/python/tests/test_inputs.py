"""Whatever NumPy takes gives the result of a clean array."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import sheaf

FUNCTIONS = [sheaf.linalg.svdvals, sheaf.linalg.inv, lambda a: sheaf.median(a.real, -1)]


def field(a, padding, align):
    records = np.zeros(a.shape, np.dtype([("padding", padding), ("value", a.dtype)], align=align))
    records["value"] = a
    return records["value"]


def read_only(a):
    a = a.copy()
    a.flags.writeable = False
    return a


ADDRESSABLE = {
    "fortran": np.asfortranarray,
    "reversed": lambda a: a[::-1, :, ::-1].copy()[::-1, :, ::-1],
    "read-only": read_only,
    "field": lambda a: field(a, a.dtype, align=True),
}
OTHERS = {
    "byte-swapped": lambda a: a.astype(a.dtype.newbyteorder()),
    "unaligned": lambda a: np.frombuffer(b"." + a.tobytes(), a.dtype, offset=1).reshape(a.shape),
    "packed field": lambda a: field(a, "u1", align=False),
    "field after a real": lambda a: field(a, a.real.dtype, align=True),
    "nothing masked": np.ma.array,
}


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "c16", "i4"])
@pytest.mark.parametrize("layout", ADDRESSABLE | OTHERS)
def test_layouts(rng, layout, dtype, function):
    a = rng.uniform(-9, 9, (4, 3, 3)).astype(dtype)
    result, expected = function((ADDRESSABLE | OTHERS)[layout](a)), function(a)
    assert (type(result), result.dtype) == (np.ndarray, expected.dtype)
    assert_array_equal(result, expected)


@pytest.mark.parametrize("layout", ADDRESSABLE)
@pytest.mark.parametrize("function", [sheaf.linalg.det, lambda a: sheaf.nanmedian(a, (1, 2))])
def test_addressable_arrays_are_not_copied(rng, layout, function):
    a = ADDRESSABLE[layout](rng.random((2000, 8, 8)))
    tracemalloc.start()
    function(a)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < a.nbytes / 16


def test_other_containers():
    class Exporter:
        device = 1

        def __dlpack__(self, **options):
            return np.eye(2).__dlpack__(**options)

        def __dlpack_device__(self):
            return self.device, 0

    for a in ([[1, 0], [0, 1]], ((True, False), (False, True)), memoryview(np.eye(2)), Exporter()):
        assert sheaf.linalg.det(a) == 1
    Exporter.device = 2
    with pytest.raises(ValueError, match="on the CPU"):
        sheaf.linalg.det(Exporter())


def test_subclasses_are_kept():
    a = np.eye(2).view(np.matrix)
    assert [type(factor) for factor in sheaf.linalg.svd(a)] == [np.matrix, np.ndarray, np.matrix]


@pytest.mark.parametrize("dtype", ["f4", "i8", "m8[s]"])
def test_masks_are_honoured_where_nan_is_skipped(dtype):
    x = np.ma.array(np.array([1, 99, 3]).astype(dtype), mask=[0, 1, 0])
    assert sheaf.nanmedian(x) == sheaf.nanmedian([x, x]) == np.array(2).astype(dtype)


def test_masks_in_windows_and_groups():
    x = np.ma.array([1, 99, 3], mask=[0, 1, 0])
    assert_array_equal(sheaf.rolling_quantile(x, 0.5, 3, min_count=1), [1, 1, 2])
    assert_array_equal(sheaf.grouped_quantile(x, [0, 0, 0], 0.5, skip_nan=True), [2])


@pytest.mark.parametrize(
    "function",
    [
        sheaf.linalg.det,
        sheaf.median,
        lambda m: sheaf.median(list(m)),
        lambda m: sheaf.median([list(m)]),
        lambda m: sheaf.linalg.solve(m.data, m),
        lambda m: sheaf.nanquantile(m.data, m[0]),
        lambda m: sheaf.nanquantile(m.data, 0.5, method="inverted_cdf", weights=m),
        lambda m: sheaf.grouped_quantile(m.data, m[0], 0.5, skip_nan=True),
    ],
)
def test_masks_are_refused_elsewhere(function):
    with pytest.raises(TypeError, match="no masked element"):
        function(np.ma.masked_equal([[1, 0], [0, 1]], 0))
