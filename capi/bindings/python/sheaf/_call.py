"""Calls into libsheaf: the settings that they run under, and their failures as exceptions."""

import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple, TypeAlias

from numpy.linalg import LinAlgError

from . import _native

Operation: TypeAlias = Callable[..., tuple[int, str] | None]
Progress: TypeAlias = Callable[[int, int], object]


class Settings(NamedTuple):
    threads: int = 0
    lapack_threshold: int = -1
    progress: Progress | None = None


settings = ContextVar("sheaf.settings", default=Settings())  # noqa: B039 (it is immutable)

_EXCEPTIONS: dict[int, type[Exception]] = {
    _native.ERROR_ARGUMENT: ValueError,
    _native.ERROR_SHAPE: ValueError,
    _native.ERROR_DTYPE: TypeError,
    _native.ERROR_TOO_LARGE: ValueError,
    _native.ERROR_MEMORY: MemoryError,
    _native.ERROR_CONVERGENCE: LinAlgError,
}


def call(operation: Operation, *arguments: object) -> None:
    """Runs a function of `_native`. Callers check first whatever the library would refuse in C's terms."""
    if failure := operation(settings.get(), *arguments):
        status, message = failure
        message = message.split(": ", 1)[-1]  # without the C function
        raise _EXCEPTIONS.get(status, RuntimeError)(message.replace("the group_count of ", "groups="))


def checked_integer(name: str, value: int, least: int) -> int:
    try:
        value = operator.index(value)
    except TypeError:
        raise TypeError(f"{name}: expected an integer, got {value!r}") from None
    if value < least:
        raise ValueError(f"{name}: expected {least} or more, got {value}")
    return value


@contextmanager
def using(chosen: Settings) -> Iterator[None]:
    token = settings.set(chosen)
    try:
        yield
    finally:
        settings.reset(token)


@contextmanager
def options(
    *, threads: int | None = None, progress: Progress | None = None, lapack_threshold: int | None = None
) -> Iterator[None]:
    """Changes settings for the calls in a `with` block, in this thread or asyncio task only.

    Args:
        threads: The most threads that a call keeps busy. 0 is SHEAF_NUM_THREADS, else all usable CPUs.
        progress: Called with (done, total), which count matrices or slices: at the start of a call, then
            about ten times a second. An exception that it raises ends the call.
        lapack_threshold: Matrices with min(m, n) at or above it go to LAPACK. -1 takes the faster way.

    >>> with sheaf.options(threads=1, progress=print):
    ...     determinants = sheaf.linalg.det(np.ones((5, 3, 3)))
    0 5
    """
    chosen = settings.get()
    if threads is not None:
        chosen = chosen._replace(threads=min(checked_integer("threads", threads, 0), 2**31 - 1))
    if lapack_threshold is not None:
        chosen = chosen._replace(lapack_threshold=checked_integer("lapack_threshold", lapack_threshold, -1))
    if progress is not None:
        if not callable(progress):
            raise TypeError(f"progress: expected a function of (done, total), got {progress!r}")
        # The callback's own calls to sheaf must not call it again.
        chosen = chosen._replace(progress=using(chosen._replace(progress=None))(progress))
    with using(chosen):
        yield


def runtime_info() -> str:
    """One line with the library's version, the SIMD target in use, its BLAS and its default threads."""
    return _native.runtime_info()
