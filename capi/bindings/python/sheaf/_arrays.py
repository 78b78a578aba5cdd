"""The dtypes and layouts of NumPy arrays that the C ABI can address."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

# An array of NumPy, PyTorch, JAX or Dask; as an argument, also whatever numpy.asarray takes.
Array: TypeAlias = Any
DType: TypeAlias = np.dtype[Any]
Shape: TypeAlias = tuple[int, ...]

FLOAT32, FLOAT64, INT64 = np.dtype(np.float32), np.dtype(np.float64), np.dtype(np.int64)
# NumPy has no bfloat16. This holds the bits of PyTorch's; JAX brings a dtype of its own.
BFLOAT16_BITS = np.dtype([("bfloat16", np.uint16)], align=True)

_NUMPY_FLOATS = frozenset(np.dtype(code) for code in "efdFD")


def is_float(dtype: DType) -> bool:
    """Whether the library computes in this dtype, which may be complex."""
    return dtype in _NUMPY_FLOATS or (
        dtype.kind == "V" and (dtype == BFLOAT16_BITS or dtype.name == "bfloat16")
    )


def native(dtype: DType) -> DType:
    return dtype if dtype.isnative else dtype.newbyteorder("=")


def real_dtype(dtype: DType) -> DType:
    return np.dtype(dtype.char.lower()) if dtype.kind == "c" else dtype


def float_dtype(name: str, dtype: DType) -> DType:
    """The dtype in which such data is computed: integers and booleans become float64, as in NumPy."""
    if is_float(dtype := native(dtype)):
        return dtype
    if dtype.kind in "biu":
        return FLOAT64
    raise TypeError(f"{name}: expected integers, or floats of at most 64 bits, got dtype {dtype}")


def require_real(name: str, dtype: DType) -> None:
    if float_dtype(name, dtype).kind == "c":
        raise TypeError(f"{name}: expected real numbers, got dtype {dtype}")


def common_dtype(first: DType, second: DType) -> DType:
    if first == second:
        return first
    return np.result_type(*(FLOAT32 if dtype.kind == "V" else dtype for dtype in (first, second)))


def converted(array: Array, dtype: DType) -> Array:
    """A NumPy or Dask array in this dtype, without a copy if it has it."""
    if array.dtype == dtype:
        return array
    if array.dtype == BFLOAT16_BITS:  # the upper half of a float32
        array = (array.view(np.uint16).astype(np.uint32) << np.uint32(16)).view(FLOAT32)
    return array.astype(dtype)


def is_addressable(array: NDArray[Any]) -> bool:
    dtype = array.dtype
    if not (array.flags.aligned and dtype.isnative):
        return False
    # Aligned complex numbers may still lie half an element apart, which strides in elements cannot express.
    return dtype.kind != "c" or not any(stride % dtype.itemsize for stride in array.strides)


def addressable(array: NDArray[Any]) -> NDArray[Any]:
    return array if is_addressable(array) else array.astype(native(array.dtype))
