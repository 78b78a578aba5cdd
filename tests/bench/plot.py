"""Draws the manual's plots of quantiles from Google Benchmark's JSON, and prints their figures.

Usage: plot.py RESULTS_FOLDER PLOTS_FOLDER
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

from matplotlib.figure import Figure

Curves = dict[str, dict[int, float]]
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


def speed_ups(runs: list[tuple[list[str], dict[str, float]]]) -> Curves:
    """For each peer: its time over sheaf's, by the last extent."""
    ours = {tuple(parts[:-1]): run["seconds"] for parts, run in runs if parts[-1] == "sheaf"}
    ratios: Curves = defaultdict(dict)
    for parts, run in runs:
        if parts[-1] != "sheaf":
            ratios[parts[-1]][last_extent(parts)] = run["seconds"] / ours[tuple(parts[:-1])]
    return ratios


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


def main(results: Path, plots: Path) -> None:
    peers = speed_ups(load(results / "quantile.json", "lengths"))
    draw(plots / "lengths.png", "Medians of F32 slices: sheaf against selecting or sorting each", "slice length",
         "speed-up", {"std::nth_element": peers["nth_element"], "Highway's sort": peers["vqsort"]})

    peers = speed_ups(load(results / "windows.json", "windows"))
    draw(plots / "windows.png", "Rolling median of one F32 series: sheaf against updating a sorted window", "window",
         "speed-up", {"a sorted array": peers["array"], "std::multiset": peers["tree"]})

    peers = speed_ups(load(results / "windows.json", "groups"))
    draw(plots / "groups.png", "Medians of F32 by shuffled labels: sheaf against selecting in each group", "groups",
         "speed-up", {"a counting sort, then std::nth_element": peers["nth_element"]})


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
