"""A real cluster of worker processes on loopback, with less memory than the data, that loses workers."""

import os
import signal
from functools import partial

import dask
import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster, wait
from numpy.testing import assert_array_equal

import sheaf

WORKERS, MEMORY_LIMIT = 2, 300 * 10**6
BLOCKS, BLOCK_LENGTH = 40, 4_000_000  # of float32: more than both workers hold
Q = [0.01, 0.5]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    # Without spilling, a graph that holds the data fails.
    no_spilling = {"distributed.worker.memory.target": False, "distributed.worker.memory.spill": False}
    with (
        dask.config.set(no_spilling, temporary_directory=str(tmp_path_factory.mktemp("dask"))),
        LocalCluster(
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            n_workers=WORKERS,
            threads_per_worker=1,
            memory_limit=MEMORY_LIMIT,
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def compute(client, array):
    return client.compute(array).result(timeout=300)


def test_worker_killed_midway_through_more_data_than_memory(client, tmp_path):
    def block(index):
        return np.random.default_rng(index).random(BLOCK_LENGTH, np.float32)

    def block_or_death(folder, block_id):
        log = folder / str(block_id[0])
        with log.open("a") as file:
            print(os.getpid(), file=file)
        if block_id == (BLOCKS // 2,) and len(log.read_text().split()) == 2:  # in the second pass
            os.kill(os.getpid(), signal.SIGKILL)
        return block(block_id[0])

    x = da.map_blocks(
        partial(block_or_death, tmp_path), chunks=((BLOCK_LENGTH,) * BLOCKS,), meta=np.float32([])
    )
    assert x.nbytes > WORKERS * MEMORY_LIMIT
    result = compute(client, sheaf.quantile(x, Q))

    _, killed, *later = (tmp_path / str(BLOCKS // 2)).read_text().split()
    assert later
    assert killed not in later
    assert len({pid for log in tmp_path.iterdir() for pid in log.read_text().split()}) <= WORKERS + 1
    assert_array_equal(result, sheaf.quantile(np.concatenate([block(i) for i in range(BLOCKS)]), Q))


def test_data_on_the_workers(client):
    client.wait_for_workers(WORKERS)
    x = client.persist(da.random.default_rng(1).standard_normal((1000, 2000), chunks=(100, 2000)))
    wait(x)
    gathered = compute(client, x)
    for function in (
        sheaf.median,
        lambda x: sheaf.median(abs(x) + 1),
        lambda x: sheaf.quantile(x, Q, 0),
        lambda x: sheaf.rolling_quantile(x, 0.5, 9, axis=0),
        lambda x: sheaf.linalg.svdvals(x.reshape(1000, 500, 2, 2)),
    ):
        assert_array_equal(compute(client, function(x)), function(gathered))
    assert compute(client, sheaf.median(x.rechunk((1000, 200), method="p2p"))) == sheaf.median(gathered)
