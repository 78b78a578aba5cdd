"""Exact quantiles of long slices that span the chunks of a Dask array, by the search of <sheaf/shards.h>.

In each pass, every block is summarised where it lies, the summaries are merged in a tree, and one task makes
the next plan. A graph is fixed before it runs, so it holds the most passes that any data needs, and the tasks
after the last useful one return at once.
"""

import math
import zlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import dask
import dask.array as da
import numpy as np
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph
from dask.utils import parse_bytes
from numpy.typing import NDArray

from .. import _native
from .._arrays import INT64, Array, DType, Shape
from .._call import Operation, Settings, call, using
from .._dask import spans_chunks, take_block, task_settings
from .._kinds import is_lazy
from .._readers import Graph, Reader, readers
from .in_memory import NAT, reduced_shape
from .request import Axes, Request

_MOST_PASSES = 12  # the library's promise
_FAN_IN = 32  # a merge copies its summaries, so the tree is shallow
# Below these, the summaries are a large part of the data, and moving the slices costs less than the passes.
_LEAST_SLICE_PER_Q = 100_000
_LEAST_SHARD = 1_000
_MOST_TIME_SLICES = 16  # each has a search of its own, as each has its own number of NaT
_CHECKED_ELEMENTS = 64

State: TypeAlias = NDArray[np.int64]


def suits(x: Array, axes: Axes, request: Request) -> bool:
    """Whether to search the shards, rather than move each slice into one chunk."""
    if not (is_lazy(x) and spans_chunks(x, axes) and len(request.q)):
        return False
    length = math.prod(x.shape[axis] for axis in axes)
    slices = math.prod(reduced_shape(x.shape, axes))
    if not slices > 0:  # or unknown
        return False
    if not length * x.itemsize <= parse_bytes(dask.config.get("array.chunk-size")):  # or unknown
        return True
    if x.dtype.kind in "mM" and slices > _MOST_TIME_SLICES:
        return False
    shard = length / math.prod(x.numblocks[axis] for axis in axes)
    return bool(length >= _LEAST_SLICE_PER_Q * len(request.q) and shard >= _LEAST_SHARD)


class Plan(NamedTuple):
    state: State | None  # None where the result is NaT without a search
    done: bool
    checksum: int | None = None  # from the pass before


class Summary(NamedTuple):
    state: State
    checksum: int  # of a few elements of each block, to notice blocks that change between passes


@dataclass(frozen=True, eq=False)
class Search:
    """The tasks for the slices that share a row of blocks. `whole` is the shape of that row."""

    whole: Shape
    dtype: DType
    axes: Axes
    request: Request
    settings: Settings = field(default_factory=task_settings)

    @property
    def of_times(self) -> bool:
        return self.dtype.kind in "mM"

    @property
    def counts_first(self) -> bool:
        """Whether it takes a pass to learn how long the slices are. Shards then have a column for each."""
        return self.of_times or math.isnan(math.prod(self.whole))

    @property
    def shape(self) -> Shape:
        return reduced_shape(self.whole, self.axes)

    def _new_state(self, operation: Operation, *arguments: object) -> State:
        made: list[bytes] = []
        with using(self.settings):
            call(operation, *arguments, made)
        return np.frombuffer(made[0], INT64)

    def _shard(self, block: NDArray[Any]) -> NDArray[Any]:
        if self.of_times:
            return block[~np.isnat(block)].view(INT64)[:, None]
        if self.counts_first:
            return np.moveaxis(block, self.axes, range(len(self.axes))).reshape(-1, math.prod(self.shape))
        return block

    def count(self, reader: Reader, *sources: object) -> State:
        """How many elements of a slice the block has, and how many of them are searched."""
        block = take_block(reader(*sources))
        return np.array([block.size // math.prod(self.shape), len(self._shard(block))])

    def begin(self, counts: State | None = None) -> Plan:
        shape, axes = self.whole, self.axes
        if counts is not None:
            length, searched = counts
            if self.of_times and (searched == 0 or (searched < length and not self.request.skip_nan)):
                return Plan(None, True)
            shape, axes = (searched, math.prod(self.shape)), (0,)
        whole = np.broadcast_to(np.empty((), INT64 if self.of_times else self.dtype), shape)
        flags = self.request.flags | _native.QUANTILE_KEEP_DIMS
        arguments = whole, self.request.q_vector, np.array(axes, np.int32), self.request.method, flags
        return Plan(self._new_state(_native.shards_begin, *arguments), False)

    def scan(self, reader: Reader, seed: int, plan: Plan, *sources: object) -> Summary | None:
        if plan.done:
            return None
        shard = self._shard(take_block(reader(*sources)))
        checksum = zlib.crc32(shard.flat[:: 1 + shard.size // _CHECKED_ELEMENTS].tobytes())
        return Summary(self._new_state(_native.shards_scan, take_block(plan.state), shard, seed), checksum)

    def merge(self, *summaries: Summary | None) -> Summary | None:
        if not (parts := [part for part in summaries if part]):
            return None
        state = self._new_state(_native.shards_merge, tuple(take_block(part.state) for part in parts))
        return Summary(state, sum(part.checksum for part in parts))

    def advance(self, plan: Plan, summary: Summary | None) -> Plan:
        if summary is None:
            return plan
        if plan.checksum not in (None, summary.checksum):
            raise ValueError("a: expected chunks that are the same each time they are computed; persist() it")
        done = np.zeros((), np.int32)
        states = take_block(plan.state), take_block(summary.state)
        state = self._new_state(_native.shards_advance, *states, done)
        return Plan(state, bool(done), summary.checksum)

    def result(self, plan: Plan) -> NDArray[Any]:
        result = np.empty((len(self.request.q), *self.shape), INT64 if self.of_times else self.request.dtype)
        if plan.state is None:
            result.fill(NAT)
        else:
            columns = result.reshape(len(result), 1, -1)
            call(_native.shards_result, take_block(plan.state), columns if self.counts_first else result)
        return result.view(self.request.dtype)


def _add_tree(graph: Graph, name: str, row: int, leaves: list[Any], join: Callable[..., Any]) -> Hashable:
    """Adds the tasks `leaves` and a tree of `join` over them, and gives the key of its root."""
    level: Graph = {(name, row, i): leaf for i, leaf in enumerate(leaves)}
    while True:
        graph.update(level)
        keys = list(level)
        if len(keys) == 1:
            return keys[0]
        name = f"merge-{name}"
        level = {(name, row, i): (join, *keys[i : i + _FAN_IN]) for i in range(0, len(keys), _FAN_IN)}


def _add_counts(*counts: State) -> State:
    return np.sum(counts, axis=0, dtype=INT64)


def _add_search(graph: Graph, token: str, row: int, search: Search, blocks: list[Reader]) -> Hashable:
    """Adds the passes over one row of blocks, and gives the key of the finished plan."""
    plan = (f"sheaf-plan-{token}", row, 0)
    if search.counts_first:
        counts = [(partial(search.count, reader), *reader.sources) for reader in blocks]
        graph[plan] = (search.begin, _add_tree(graph, f"sheaf-count-{token}", row, counts, _add_counts))
    else:
        graph[plan] = (search.begin,)
    for step in range(1, _MOST_PASSES + 1):
        scans = [
            (partial(search.scan, reader, seed), plan, *reader.sources) for seed, reader in enumerate(blocks)
        ]
        summary = _add_tree(graph, f"sheaf-scan-{step}-{token}", row, scans, search.merge)
        plan, previous = (plan[0], row, step), plan
        graph[plan] = (search.advance, previous, summary)
    return plan


def reduce(x: Array, axes: Axes, request: Request) -> Array:
    # Each row of blocks gets some slices, and only one if they are times.
    kept = {axis: x.chunks[axis] for axis in range(x.ndim) if axis not in axes}
    x = x.rechunk({axis: 1 if x.dtype.kind in "mM" else tuple(filter(None, kept[axis])) for axis in kept})
    token = tokenize(x, axes, tuple(request), tuple(task_settings()))
    name = f"sheaf-quantile-{token}"
    chunks = [(1,) if axis in axes else lengths for axis, lengths in enumerate(x.chunks)]
    blocks, sources = readers(x)
    rows: dict[Shape, list[Reader]] = {}
    for index, reader in blocks.items():
        rows.setdefault(tuple(0 if axis in axes else i for axis, i in enumerate(index)), []).append(reader)

    graph: Graph = {}
    for row, (index, members) in enumerate(rows.items()):
        whole = tuple(x.shape[axis] if axis in axes else x.chunks[axis][i] for axis, i in enumerate(index))
        search = Search(whole, x.dtype, axes, request)
        graph[name, 0, *index] = (search.result, _add_search(graph, token, row, search, members))
    if isinstance(sources, HighLevelGraph):
        layers = HighLevelGraph.from_collections(name, graph, dependencies=[x])
    else:
        layers = HighLevelGraph.from_collections(name, {**sources, **graph})
    return da.Array(
        layers, name, [(len(request.q),), *chunks], meta=np.empty((0,) * (1 + x.ndim), request.dtype)
    )
