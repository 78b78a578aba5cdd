"""Times each function on a small and a large input, beside NumPy and PyTorch. Prints a Markdown table.

Usage: calls.py [NAME...]. pandas stands in for NumPy in rolling and grouped quantiles, and SciPy in polar.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import scipy.linalg
import torch

import sheaf

Function = Callable[..., Any]
SECONDS_EACH = 0.05

rng = np.random.default_rng(1)
MATRICES = rng.standard_normal((3, 3)), rng.standard_normal((100_000, 3, 3))
ROWS = rng.standard_normal(100), rng.standard_normal((1000, 1000))
SERIES = rng.standard_normal(100), rng.standard_normal(1_000_000)
LABELS = {len(x): rng.integers(0, len(x) // 20, len(x)) for x in SERIES}


def best_seconds(function: Callable[[], object]) -> float:
    """The best mean of runs that each last a millisecond or one call."""
    best, calls, runs, end = np.inf, 1, 0, time.perf_counter() + SECONDS_EACH
    while runs < 2 or time.perf_counter() < end:
        start = time.perf_counter()
        for _ in range(calls):
            function()
        best = min(best, (time.perf_counter() - start) / calls)
        calls, runs = int(1e-3 / best) + 1, runs + 1
    return best


def matrix_case(name: str, operands: int = 1) -> list[Function | None]:
    functions = (getattr(module, name) for module in (sheaf.linalg, np.linalg, torch.linalg))
    return [f if operands == 1 else partial(lambda f, a: f(a, a), f) for f in functions]


def quantile_case(name: str, q: float | None = None, in_torch: str = "") -> list[Function | None]:
    ours, numpys = (
        partial(getattr(module, name), **({"q": q} if q else {}), axis=-1) for module in (sheaf, np)
    )
    return [ours, numpys, partial(getattr(torch, in_torch or name), q=0.3 if q else 0.5, dim=-1)]


def numpy_lstsq(a: Any) -> object:
    return [np.linalg.lstsq(matrix, matrix, rcond=None) for matrix in a.reshape(-1, 3, 3)]


CASES: dict[str, tuple[tuple[Any, Any], list[Function | None]]] = {
    **{
        name: (MATRICES, matrix_case(name))
        for name in ("qr", "svd", "svdvals", "det", "slogdet", "inv", "pinv")
    },
    "solve": (MATRICES, matrix_case("solve", 2)),
    "lstsq": (
        MATRICES,
        [lambda a: sheaf.linalg.lstsq(a, a), numpy_lstsq, lambda a: torch.linalg.lstsq(a, a)],
    ),
    "polar": (MATRICES, [sheaf.linalg.polar, scipy.linalg.polar, None]),
    "quantile": (ROWS, quantile_case("quantile", 0.3)),
    "nanquantile": (ROWS, quantile_case("nanquantile", 0.3)),
    "percentile": (ROWS, quantile_case("percentile", 30, "quantile")),
    "nanpercentile": (ROWS, quantile_case("nanpercentile", 30, "nanquantile")),
    "median": (ROWS, quantile_case("median", None, "quantile")),
    "nanmedian": (ROWS, quantile_case("nanmedian", None, "nanquantile")),
    "rolling_quantile": (
        SERIES,
        [
            lambda x: sheaf.rolling_quantile(x, 0.3, 21),
            lambda x: pd.Series(x).rolling(21).quantile(0.3),
            None,
        ],
    ),
    "grouped_quantile": (
        SERIES,
        [
            lambda x: sheaf.grouped_quantile(x, LABELS[len(x)], 0.3),
            lambda x: pd.Series(x).groupby(LABELS[len(x)]).quantile(0.3),
            None,
        ],
    ),
}


def main() -> None:
    print("| Function | Small, µs | NumPy | PyTorch | Large, ms | NumPy | PyTorch |\n|---|" + "--:|" * 6)
    for name in sys.argv[1:] or CASES:
        inputs, (ours, numpys, torchs) = CASES[name]
        assert ours is not None
        cells = [f"`{name}`"]
        for x, unit in zip(inputs, (1e-6, 1e-3), strict=True):
            own = best_seconds(partial(ours, x))
            peers = (numpys, x), (torchs, torch.from_numpy(x))
            cells.append(f"{own / unit:.2g}" if own < 10 * unit else f"{own / unit:.0f}")
            cells += [f"{best_seconds(partial(f, data)) / own:.1f}" if f else "" for f, data in peers]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
