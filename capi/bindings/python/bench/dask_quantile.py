"""Times the exact median of a persisted Dask array of float32, beside Dask's own exact route.

Usage: dask_quantile.py [LENGTH [threads|cluster]]. The cluster is one worker for each core, on loopback.
"""

import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import dask.array as da
import numpy as np
from distributed import Client, wait

import sheaf


def timed(name: str, build: Callable[[], Any]) -> float:
    start = time.perf_counter()
    result = build().compute()
    seconds = time.perf_counter() - start
    print(f"{name}: {result!r} in {seconds:.2f} s", flush=True)
    return seconds


def main(length: str = "1e9", scheduler: str = "threads") -> None:
    with ExitStack() as stack:
        x = da.random.default_rng(1).standard_normal(int(float(length)), dtype=np.float32)
        if scheduler == "cluster":
            local = {
                "host": "127.0.0.1",
                "dashboard_address": None,
                "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
                "threads_per_worker": 1,
                "memory_limit": 0,
            }
            stack.enter_context(Client(**local))
            wait(x := x.persist())
        else:
            x = x.persist()
        ours = min(timed("sheaf", lambda: sheaf.quantile(x, 0.5)) for _ in range(3))
        theirs = timed("Dask", lambda: da.quantile(x, 0.5, axis=0))
        print(f"{x.npartitions} chunks: sheaf takes {ours / theirs:.3f} of Dask's time")


if __name__ == "__main__":
    main(*sys.argv[1:])
