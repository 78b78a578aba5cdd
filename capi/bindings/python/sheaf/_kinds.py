"""Brings each kind of array in without a copy, and gives results back as the same kind.

PyTorch, JAX and Dask are never imported from here: whoever holds one of their arrays has imported them.
"""

import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._arrays import BFLOAT16_BITS, Array, DType, Shape, converted, float_dtype

# Turns a result into the caller's kind of array.
Give: TypeAlias = Callable[[NDArray[Any]], Array]

_DLPACK_CPU_DEVICES = (1, 3, 11)  # ordinary memory, and that pinned by CUDA and by ROCm


def give_numpy(result: NDArray[Any]) -> Array:
    return result if result.ndim else result[()]


def _give_torch(result: NDArray[Any]) -> Array:
    torch = sys.modules["torch"]
    if result.dtype.kind == "V":
        return torch.from_numpy(result.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(result)


def _give_jax(result: NDArray[Any]) -> Array:
    jax = sys.modules["jax"]
    return jax.device_put(result, jax.devices("cpu")[0])


def keeps_dtype(give: Give) -> bool:
    """Whether this kind's own functions keep the data's dtype where NumPy's promote it."""
    return give in (_give_torch, _give_jax)


def _give_like(example: NDArray[Any]) -> Give:
    """Keeps a subclass as NumPy does, unless it has rules of its own, such as units."""
    if type(example).__array_function__ is not np.ndarray.__array_function__:
        return give_numpy
    ranks = (2,) if isinstance(example, np.matrix) else range(1, sys.maxsize)
    return lambda result: example.__array_wrap__(result) if result.ndim in ranks else give_numpy(result)


def _is_instance(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _off_the_cpu(name: str, device: object) -> ValueError:
    return ValueError(f"{name}: expected an array on the CPU, got one on the device {device}")


def _from_dlpack(name: str, value: Array) -> NDArray[Any]:
    device = value.__dlpack_device__()
    if device[0] not in _DLPACK_CPU_DEVICES:
        raise _off_the_cpu(name, device)
    try:
        return np.from_dlpack(value)
    except (BufferError, RuntimeError) as error:
        raise TypeError(f"{name}: expected a dense array of a dtype that sheaf has: {error}") from None


def _from_torch(name: str, tensor: Array) -> NDArray[Any]:
    torch = sys.modules["torch"]
    if not tensor.is_cpu:
        raise _off_the_cpu(name, tensor.device)
    if tensor.requires_grad and torch.is_grad_enabled():
        raise ValueError(
            f"{name}: expected a tensor that needs no gradient, as sheaf gives none; detach() it"
        )
    tensor = tensor.detach().resolve_conj().resolve_neg()
    if tensor.dtype == torch.bfloat16:
        return _from_dlpack(name, tensor.view(torch.int16)).view(BFLOAT16_BITS)
    return _from_dlpack(name, tensor)


def _from_jax(name: str, array: Array) -> NDArray[Any]:
    if _is_instance(array, "jax.core", "Tracer"):
        raise ValueError(
            f"{name}: expected a concrete array, got one that is traced for a gradient, jit or vmap"
        )
    devices = array.devices()
    for device in devices:
        if device.platform != "cpu":
            raise _off_the_cpu(name, device)
    # NumPy's DLPack lacks bfloat16, and JAX's takes one device.
    return np.asarray(array) if array.dtype.kind == "V" or len(devices) > 1 else _from_dlpack(name, array)


def _unmasked(array: NDArray[Any], name: str, skips_nan: bool) -> NDArray[Any]:
    data = np.asarray(np.ma.getdata(array))
    if skips_nan:
        data = converted(data, _dtype_with_nan(name, data.dtype))
    if not np.ma.is_masked(array):
        return data
    if not skips_nan:
        raise TypeError(
            f"{name}: expected no masked element; fill the array, or use a quantile function that skips NaN"
        )
    return np.where(
        np.ma.getmaskarray(array), np.array("NaT" if data.dtype.kind in "mM" else np.nan, data.dtype), data
    )


def _dtype_with_nan(name: str, dtype: DType) -> DType:
    return dtype if dtype.kind in "mM" else float_dtype(name, dtype)


def _holds_masked(items: Sequence[Any]) -> bool:
    """Whether nested lists hold a masked array, whose mask numpy.asarray would drop."""
    while items:
        kinds = set(map(type, items))
        if any(issubclass(kind, np.ma.MaskedArray) for kind in kinds):
            return True
        if not any(issubclass(kind, list | tuple) for kind in kinds):
            break
        items = [inner for item in items if isinstance(item, list | tuple) for inner in item]
    return False


def _stack_masked(value: Array) -> Array:
    return np.ma.stack([_stack_masked(item) for item in value]) if isinstance(value, list | tuple) else value


def take(name: str, value: Array, skips_nan: bool = False) -> tuple[Array, Give]:
    """`value` as a plain NumPy array or a Dask array of such, and the way back for results.

    Masked elements become NaN for an operation that skips NaN, and are refused by any other.
    """
    if type(value) is np.ndarray:
        return value, give_numpy
    if isinstance(value, int | float):
        return np.asarray(value), give_numpy
    if isinstance(value, list | tuple):
        array = np.asarray(value)  # first, as it refuses a list that holds itself
        return take(name, _stack_masked(value) if _holds_masked(value) else array, skips_nan)
    if isinstance(value, np.ma.MaskedArray):
        return _unmasked(value, name, skips_nan), give_numpy
    if isinstance(value, np.ndarray):
        return np.asarray(value), _give_like(value)
    if _is_instance(value, "torch", "Tensor"):
        return _from_torch(name, value), _give_torch
    if _is_instance(value, "jax", "Array"):
        return _from_jax(name, value), _give_jax
    if _is_instance(value, "dask.array", "Array"):
        if isinstance(value._meta, np.ma.MaskedArray):
            meta = _unmasked(np.empty((0,) * value.ndim, value.dtype), name, skips_nan)
            value = value.map_blocks(_unmasked, name, skips_nan, meta=meta)
        return value, give_numpy
    if hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
        return _from_dlpack(name, value), give_numpy
    array = np.asanyarray(value)  # which may be masked
    return take(name, array, skips_nan)[0], give_numpy


def take_another(name: str, value: Array, give: Give) -> tuple[Array, Give]:
    """As `take`, for an argument that decides the kind of the results only if the main one is NumPy's."""
    array, own = take(name, value)
    return array, own if keeps_dtype(own) and not keeps_dtype(give) else give


def is_lazy(array: Array) -> bool:
    """Whether an array from `take` is Dask's."""
    return type(array) is not np.ndarray


def take_out(out: Array, shape: Shape, dtype: DType) -> NDArray[Any]:
    """The memory of an `out` argument, for a result of this shape and dtype."""
    if isinstance(out, np.ma.MaskedArray) or not (
        isinstance(out, np.ndarray) or _is_instance(out, "torch", "Tensor")
    ):
        raise TypeError(f"out: expected a NumPy array or a PyTorch tensor, got {type(out).__name__}")
    if not isinstance(out, np.ndarray) and (out.is_conj() or out.is_neg()):
        raise ValueError("out: expected a tensor that holds its values, got a lazily conjugated view")
    memory: NDArray[Any] = take("out", out)[0]
    if memory.shape != shape:
        raise ValueError(f"out: expected shape {shape}, got {memory.shape}")
    opaque = BFLOAT16_BITS in (dtype, memory.dtype)
    if not np.can_cast(dtype, memory.dtype, "no" if opaque else "same_kind"):
        raise TypeError(f"out: expected a dtype that can hold {dtype}, got {memory.dtype}")
    if not memory.flags.writeable:
        raise ValueError("out: expected a writable array, got a read-only one")
    return memory


def refuse_lazy_out(out: object) -> None:
    if out is not None:
        raise TypeError("out: expected None, as the results for Dask arrays are lazy")
