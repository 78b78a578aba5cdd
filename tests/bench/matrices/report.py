"""Draws the plot of docs/performance.md and rewrites its tables, from the JSON of bench_matrices.

Usage: report.py DOCS_FOLDER RESULTS...

A table stands after a line <!-- group -->. Where several results hold the same contest, the least time counts.
"""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure

OPERATIONS = {"det": "det", "solve": "solve", "inverse": "inverse", "qr": "QR", "qr_pivoted": "pivoted QR",
              "lstsq": "lstsq", "svd": "SVD", "pinv": "pinv", "polar": "polar"}
PEERS = {"eigen": "E", "unrolled": "U", "openblas": "O", "openblas_geqrt": "O", "mkl": "M", "mkl_geqrt": "M"}
VARIANTS = {
    "f32": "F32", "f16": "F16", "c64": "C64", "c128": "C128",
    "other_results": "`slogdet`, R only, values only", "weights": "Weights", "skip_nan": "`SKIP_NAN`",
    "allocating": "The allocating form", "one_thread": "One thread", "lapack_threshold": "Sent to LAPACK",
    "scaled_columns": "Columns scaled over 10²⁴", "scaled_rows": "Rows scaled over 10²⁴",
    "singular": "Two equal columns", "tenth_singular": "The same, in one matrix of ten",
    "decaying": "A Gaussian kernel", "tenth_nan": "NaN, in one matrix of ten",
    "transposed": "Column-major", "fields": "A field of an array of structs",
    "two_of_three": "`x[:, :2]` of a 32,768×3×3×3 array", "reversed_axes": "16 batch axes in reversed order",
    "reversed_long_axes": "4 batch axes of 16 in reversed order",
    "batch_innermost": "The batch innermost",
}


class Case(NamedTuple):
    operation: str
    batch: int
    m: int
    n: int


Seconds = dict[str, float]
Group = dict[Case, Seconds]


def load(paths: Iterable[Path]) -> dict[str, Group]:
    groups: dict[str, Group] = defaultdict(dict)
    for run in (run for path in paths for run in json.loads(path.read_text())["benchmarks"]):
        if run["run_type"] == "iteration":
            group, operation, shape = run["name"].split("/")[:3]
            least = groups[group].setdefault(Case(operation, *map(int, shape.split("x"))), {})
            for name in run.keys() & {"sheaf", "plain", *PEERS, *VARIANTS}:
                least[name] = min(run[name], least.get(name, run[name]))
    return groups


def rounded(x: float) -> str:
    """To two significant digits."""
    x = float(f"{x:.2g}")
    return f"{x:,.0f}" if x >= 10 else f"{x:#.2g}"


def speed_up(seconds: Seconds) -> tuple[float, str]:
    """Over the fastest peer, with that peer's letter."""
    least, letter = min((seconds[name], PEERS[name]) for name in seconds.keys() & PEERS.keys())
    return least / seconds["sheaf"], letter


def table(corner: str, cells: Iterable[tuple[str, str, str]]) -> str:
    """Markdown, from the row, column and text of each cell."""
    texts = {(row, column): text for row, column, text in cells}
    rows, columns = (list(dict.fromkeys(labels)) for labels in zip(*texts))
    lines = [[corner, *columns]] + [[row, *(texts.get((row, column), "") for column in columns)] for row in rows]
    header, *body = (f"| {' | '.join(line)} |\n" for line in lines)
    return "".join([header, "|---|" + "--:|" * len(columns) + "\n", *body])


def peer_table(group: Group, corner: str, row: Callable[[Case], str]) -> str:
    def text(seconds: Seconds) -> str:
        ratio, letter = speed_up(seconds)
        return f"{rounded(ratio)} {letter}" if ratio >= 1 else f"**{rounded(ratio)}** {letter}"

    return table(corner, ((row(case), OPERATIONS[case.operation], text(group[case])) for case in group))


def variant_table(group: Group, corner: str) -> str:
    def column(case: Case) -> str:
        return f"{OPERATIONS[case.operation]} {case.n}"

    return table(corner, ((label, column(case), rounded(seconds[name] / seconds["plain"]))
                          for name, label in VARIANTS.items() for case, seconds in group.items()
                          if name in seconds and (case.batch > 1 or not name.startswith("tenth"))))


def tables(groups: dict[str, Group]) -> dict[str, str]:
    def shape(case: Case) -> str:
        return f"{case.batch:,} of {case.m:,}×{case.n:,}"

    times = ((f"{case.n:,}", OPERATIONS[case.operation], rounded(1e6 * seconds["sheaf"] / case.batch))
             for name in ("real", "single") for case, seconds in groups[name].items() if case.n in (3, 16, 64, 1000))
    return {
        **{name: peer_table(groups[name], "Order", lambda case: f"{case.n:,}")
           for name in ("real", "complex", "single", "memory")},
        **{name: variant_table(groups[name], name.capitalize()) for name in ("options", "awkward", "layouts")},
        "short": peer_table(groups["short"], "Batch", lambda case: f"{case.batch} of order {case.n}"),
        "tall": peer_table(groups["tall"], "Batch", shape),
        "shared": peer_table(groups["shared"], "Design", lambda case: f"{case.m}×{case.n}"),
        "times": table("Order", times),
    }


def draw(path: Path, group: Group) -> None:
    figure = Figure(figsize=(9, 3.4), dpi=100, layout="constrained")
    figure.suptitle("Stacks of F64 matrices: speed-up over the fastest of Eigen, an unrolled QR, OpenBLAS and MKL",
                    fontsize="medium")
    panels = figure.subplots(1, 3, sharey=True)
    for index, (operation, label) in enumerate(OPERATIONS.items()):
        points = [(case.n, speed_up(group[case])[0]) for case in group if case.operation == operation]
        panels[index // 3].loglog(*zip(*points), marker="o", markersize=4, label=label)
    for axes in panels:
        axes.axhline(1, color="black", linewidth=0.8)
        axes.set(xlabel="order", xticks=[2**power for power in range(1, 9)], yticks=[0.5, 1, 2, 5, 10, 20, 50])
        axes.minorticks_off()
        axes.xaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_major_formatter("{x:g}×")
        axes.grid(alpha=0.3)
        axes.legend(loc="upper right")
    figure.savefig(path)


def main(docs: Path, *results: Path) -> None:
    groups = load(results)
    draw(docs / "plots/orders.png", groups["real"])
    fresh = tables(groups)
    page = docs / "performance.md"
    page.write_text(re.sub(r"(<!-- (\w+) -->\n\n)(\|.*\n)+", lambda old: old[1] + fresh[old[2]], page.read_text()))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
