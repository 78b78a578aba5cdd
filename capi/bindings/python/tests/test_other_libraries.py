"""PyTorch's and JAX's arrays, and agreement with pandas and SciPy."""

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
import pytest
import scipy.linalg
import torch
from numpy.testing import assert_allclose, assert_array_equal

import sheaf
from sheaf import linalg

FUNCTIONS = [
    linalg.det,
    linalg.inv,
    lambda a: linalg.det(a[0]),
    lambda a: linalg.svd(a).U,
    lambda a: linalg.solve(a, a[0, 0]),
    lambda a: sheaf.quantile(a, [0.25, 0.5], 0),
    lambda a: sheaf.rolling_quantile(a, 0.5, 2),
    lambda a: sheaf.grouped_quantile(a, [0, 1, 0], 0.5),
]
# Whole numbers, which bfloat16 holds exactly.
MATRICES = np.random.default_rng(1).integers(-9, 9, (4, 3, 3)).astype(np.float32)


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_results_are_of_the_same_kind(function, dtype):
    tensor, array = torch.tensor(MATRICES).to(getattr(torch, dtype)), jnp.asarray(MATRICES, dtype)
    from_torch, from_jax = function(tensor), function(array)
    assert (type(from_torch), from_torch.dtype) == (torch.Tensor, tensor.dtype)
    assert (type(from_jax), from_jax.dtype) == (type(array), array.dtype)
    assert_allclose(from_torch.float().numpy(), function(MATRICES), rtol=torch.finfo(tensor.dtype).eps)
    assert_array_equal(from_torch.float().numpy(), np.asarray(from_jax, np.float32))


def test_mixed_kinds():
    b = torch.tensor(MATRICES).bfloat16()
    assert torch.equal(linalg.solve(np.eye(3, dtype=np.float32), b), b.float())
    assert linalg.solve(torch.eye(3), [1, 2, 3]).dtype == torch.float64
    assert sheaf.quantile(b, torch.tensor(1.0).bfloat16()) == b.max()


def test_lazy_views_of_tensors():
    a = torch.tensor(MATRICES) * (1 + 2j)
    assert torch.equal(linalg.det(a.mH), linalg.det(a.mH.clone()))
    assert torch.equal(linalg.det(a.conj().imag), linalg.det(-a.imag))


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_tensor_as_out(dtype):
    a, out = torch.tensor(MATRICES).to(dtype), torch.empty(8, dtype=dtype)[::2]
    assert linalg.det(a, out=out) is out
    assert torch.equal(out, linalg.det(a))


def test_gradients_and_devices_are_refused():
    tensor = torch.eye(2, requires_grad=True)
    with pytest.raises(ValueError, match="gradient"):
        linalg.det(tensor)
    with torch.no_grad():
        assert linalg.det(tensor) == 1
    with pytest.raises(ValueError, match="on the device meta"):
        linalg.det(torch.eye(2, device="meta"))
    with pytest.raises(TypeError, match="dense"):
        linalg.det(torch.eye(2).to_sparse())
    with pytest.raises(ValueError, match="gradient"):
        jax.grad(linalg.det)(jnp.eye(2))


@pytest.mark.parametrize("window", [1, 4, 5, 100])
@pytest.mark.parametrize("center", [False, True])
@pytest.mark.parametrize("min_count", [None, 0, 1])
def test_rolling_is_pandas(rng, window, center, min_count):
    series = pd.Series(rng.random(40)).mask(rng.random(40) < 0.2)
    expected = series.rolling(window, min_count, center).quantile(0.3)
    assert_allclose(sheaf.rolling_quantile(series, 0.3, window, center=center, min_count=min_count), expected)


def test_grouped_is_pandas(rng):
    series, labels = pd.Series(rng.random(60)).mask(rng.random(60) < 0.2), rng.integers(0, 4, 60)
    assert_allclose(
        sheaf.grouped_quantile(series, labels, 0.3, skip_nan=True), series.groupby(labels).quantile(0.3)
    )


@pytest.mark.parametrize("shape", [(4, 4), (5, 3), (3, 5)])
def test_polar_and_pivoting_are_scipys(rng, shape):
    a = rng.random(shape)
    ours = (*linalg.polar(a), *linalg.qr(a, pivoting=True))
    theirs = (*scipy.linalg.polar(a), *scipy.linalg.qr(a, mode="economic", pivoting=True))
    for actual, expected in zip(ours, theirs, strict=True):
        assert_allclose(actual, expected, atol=1e-13)
