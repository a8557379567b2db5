"""Draws time against segment length, for segsort, CUB and a copy, from the CSV of segsort_bench. Needs matplotlib."""

import argparse
import csv
from pathlib import Path

from matplotlib.figure import Figure

# The keys, the column, the label, and the colour and style. Keys that were not measured have no line.
LINES = [
    ("random", "cub_ms", "CUB, its fastest call", "C1.-"),
    ("clustered", "segsort_ms", "segsort, clusters", "C4.:"),
    ("log-normal", "segsort_ms", "segsort, a long tail", "C9.:"),
    ("outliers", "segsort_ms", "segsort, outliers", "C0.--"),
    ("random", "segsort_ms", "segsort, random keys", "C2.-"),
    ("random", "copy_ms", "a copy", "C7.-"),
]


def rows_of_like_lengths(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        plain = [row for row in csv.DictReader(file) if row["variant"] == "plain"]
    return [row for row in plain if row["shape"] not in ("power", "giant")]


def mean_length(row: dict[str, str]) -> float:
    return int(row["items"]) / int(row["segments"])


def draw(rows: list[dict[str, str]], all_types: list[str]) -> Figure:
    figure = Figure(figsize=(4.5 * len(all_types), 3.6), layout="constrained")
    panels = figure.subplots(1, len(all_types), sharey=True, squeeze=False)[0]
    for panel, types in zip(panels, all_types, strict=True):
        cells = sorted((row for row in rows if row["types"] == types), key=mean_length)
        for keys, column, label, style in LINES:
            if points := [(mean_length(row), float(row[column])) for row in cells if row["keys"] == keys]:
                panel.loglog(*zip(*points, strict=True), style, label=label)
        panel.set(title=f"{int(cells[0]['items']):,} items of {types}", xlabel="mean segment length")
        panel.yaxis.set_major_formatter("{x:g}")
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("milliseconds")
    panels[0].legend(fontsize="small")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv", type=Path)
    parser.add_argument("picture", type=Path)
    parser.add_argument("--types", default="u32,f32+u32", help="a panel for each (default: %(default)s)")
    arguments = parser.parse_args()
    try:
        rows = rows_of_like_lengths(arguments.csv)
    except (OSError, KeyError) as error:
        parser.error(f"{arguments.csv} is not the CSV of segsort_bench: {error}")
    all_types = arguments.types.split(",")
    for types in all_types:
        if not any((row["types"], row["keys"]) == (types, "random") for row in rows):
            parser.error(f"{arguments.csv} has no plain sorts of random {types}")
    draw(rows, all_types).savefig(arguments.picture, dpi=110)


if __name__ == "__main__":
    main()
