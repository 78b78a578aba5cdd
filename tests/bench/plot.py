"""Draws the manual's plots from Google Benchmark's JSON, and prints their figures.

Usage: plot.py RESULTS_FOLDER PLOTS_FOLDER
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

from matplotlib.figure import Figure

Curves = dict[str, dict[int, float]]
OPERATIONS = {"qr": "QR", "det": "det", "svd": "SVD"}
SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3}


def load(path: Path, *groups: str) -> list[tuple[list[str], dict[str, float]]]:
    """The runs in these groups: the parts of each name after the group, and its numbers."""
    runs = []
    for run in json.loads(path.read_text())["benchmarks"]:
        group, *parts = run["name"].removesuffix("/real_time").split("/")
        if group in groups:
            runs.append((parts, {**run, "seconds": run["real_time"] * SECONDS[run["time_unit"]]}))
    return runs


def last_extent(parts: list[str]) -> int:
    shape = next(part for part in parts if part[0].isdigit())
    return int(shape.split("x")[-1])


def speed_ups(runs: list[tuple[list[str], dict[str, float]]]) -> dict[str, Curves]:
    """For each operation, if named, and each peer: its time over sheaf's, by the last extent."""
    ours = {tuple(parts[:-1]): run["seconds"] for parts, run in runs if parts[-1] == "sheaf"}
    ratios: dict[str, Curves] = defaultdict(lambda: defaultdict(dict))
    for parts, run in runs:
        if parts[-1] != "sheaf":
            operation = "" if parts[0].isdigit() else parts[0]
            ratios[operation][parts[-1]][last_extent(parts)] = run["seconds"] / ours[tuple(parts[:-1])]
    return ratios


def over_fastest(peers: Curves) -> dict[int, float]:
    extents = {extent for curve in peers.values() for extent in curve}
    return {extent: min(curve[extent] for curve in peers.values() if extent in curve) for extent in extents}


def draw(path: Path, title: str, x_label: str, y_label: str, curves: Curves) -> None:
    figure = Figure(figsize=(7.5, 3.6), dpi=110, layout="constrained")
    axes = figure.subplots()
    for label, curve in curves.items():
        points = sorted(curve.items())
        axes.plot(*zip(*points), marker="o", markersize=4 if len(points) < 30 else 2, label=label)
        print(f"{path.stem}, {label}:", *(f"{x}: {y:.3g}," for x, y in points))
    axes.set(title=title, xlabel=x_label, ylabel=y_label, yscale="log")
    axes.set_xscale("log", base=2 if max(max(curve) for curve in curves.values()) < 1000 else 10)
    low, high = axes.get_ylim()
    ticks = [tick * 10.0**power for power in range(-3, 4) for tick in (1, 2, 5)]
    axes.set_yticks([tick for tick in ticks if (1 if y_label == "speed-up" else low) <= tick <= high])
    axes.minorticks_off()
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path)


def draw_quantiles(results: Path, plots: Path) -> None:
    peers = speed_ups(load(results / "quantile.json", "lengths"))[""]
    draw(plots / "lengths.png", "Medians of F32 slices: sheaf against selecting or sorting each", "slice length",
         "speed-up", {"std::nth_element": peers["nth_element"], "Highway's sort": peers["vqsort"]})

    peers = speed_ups(load(results / "windows.json", "windows"))[""]
    draw(plots / "windows.png", "Rolling median of one F32 series: sheaf against updating a sorted window", "window",
         "speed-up", {"a sorted array": peers["array"], "std::multiset": peers["tree"]})

    peers = speed_ups(load(results / "windows.json", "groups"))[""]
    draw(plots / "groups.png", "Medians of F32 by shuffled labels: sheaf against selecting in each group", "groups",
         "speed-up", {"a counting sort, then std::nth_element": peers["nth_element"]})


def main(results: Path, plots: Path) -> None:
    matrices = speed_ups(load(results / "small.json", "orders") + load(results / "large.json", "medium"))
    draw(plots / "orders.png", "Stacks of F64 matrices: sheaf against the faster of LAPACK and Eigen", "order",
         "speed-up", {label: over_fastest(matrices[name]) for name, label in OPERATIONS.items()})

    draw_quantiles(results, plots)

    sweep = load(results / "large.json", "orders")
    draw(plots / "flops.png", "Time a flop on stacks of F64 matrices", "order", "picoseconds", {
        label: {last_extent(parts): 1e12 / run["flops"] for parts, run in sweep if parts[0] == name}
        for name, label in OPERATIONS.items()
    })


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
