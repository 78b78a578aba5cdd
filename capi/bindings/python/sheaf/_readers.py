"""Lets tasks read the blocks of a Dask array several times over, without holding the array in memory.

Dask keeps a block until its last use, so several passes would keep them all. A pass that may not be needed
must also not load anything. So, where it can, the task of a pass makes its block itself.
"""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from dask.core import get, get_dependencies, istask

from ._arrays import Array, Shape

Graph: TypeAlias = dict[Hashable, Any]


@dataclass(frozen=True, eq=False)
class Reader:
    """Makes the block `key` from the values of the keys `sources`, which Dask supplies."""

    key: Hashable
    sources: tuple[Hashable, ...]
    tasks: Graph

    def __call__(self, *values: object) -> Any:
        if not self.tasks:
            return values[0]
        return get(self.tasks, [self.key], cache=dict(zip(self.sources, values, strict=True)))[0]


def readers(x: Array) -> tuple[dict[Shape, Reader], Mapping[Hashable, Any]]:
    """A reader for each block's index, and the graph that supplies their sources."""
    keys = {index: (x.name, *index) for index in np.ndindex(x.numblocks)}
    # Annotations tie tasks to workers or resources, so such tasks must stay Dask's own.
    if not any(layer.annotations for layer in x.dask.layers.values()):
        # The future of a persisted block depends on its own key. Optimising does not keep it.
        given = dict(x.dask)
        futures = {key: value for key, value in given.items() if key in get_dependencies(given, key)}
        graph = {**x.__dask_optimize__(x.dask, list(keys.values())), **futures}
        claimed: set[Hashable] = set()
        own = {}
        for index, key in keys.items():
            if (reader := _self_contained(graph, key, claimed)) is None:
                break
            own[index] = reader
        else:
            return own, {source: graph[source] for reader in own.values() for source in reader.sources}
    return {index: Reader(key, (key,), {}) for index, key in keys.items()}, x.dask


def _self_contained(graph: Graph, block: Hashable, claimed: set[Hashable]) -> Reader | None:
    """A reader that starts from stored data, unless it shares a task with another block.

    Shared work, such as a shuffle or a mean, would be done again for each block, or cannot be repeated.
    """
    tasks: Graph = {}
    sources: dict[Hashable, None] = {}
    pending = [block]
    while pending:
        if (key := pending.pop()) in tasks:
            continue
        if key in claimed or key not in graph:
            return None
        needed = get_dependencies(graph, key)
        if key not in needed and (needed or istask(graph[key])):
            tasks[key] = graph[key]
            pending.extend(needed)
        else:
            sources[key] = None
    claimed.update(tasks)
    return Reader(block, tuple(sources), tasks)
