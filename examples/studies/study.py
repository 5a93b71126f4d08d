"""What the studies share: their command line, their figures and their tables."""

import argparse
from pathlib import Path

from matplotlib import pyplot


class Study:
    def __init__(self, description, *tables):
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("--quick", action="store_true", help="a few seconds' worth, to see that it runs")
        parser.add_argument("--output", type=Path, default=Path(), help="the folder for the figure")
        for name in tables:
            parser.add_argument(f"--{name}", type=Path, help="a CSV file with a header, and the target last")
        self.options = parser.parse_args()
        pyplot.switch_backend("agg")
        pyplot.rcParams.update(
            {"font.size": 8, "legend.fontsize": 7, "axes.titlesize": 9, "axes.titlelocation": "left"}
        )

    def size(self, full, quick):
        return quick if self.options.quick else full

    def panels(self, rows, titles):
        """Axes for one figure, lettered in order."""
        columns = len(titles) // rows
        self.figure, axes = pyplot.subplots(rows, columns, figsize=(3.4 * columns, 2.8 * rows), layout="constrained")
        for letter, ax, title in zip("abcdefghi", axes.flat, titles, strict=False):
            ax.set_title(f"({letter}) {title}")
            ax.spines[["top", "right"]].set_visible(False)
        return list(axes.flat)

    def save(self, name):
        self.figure.savefig(self.options.output / f"{name}.png", dpi=self.size(110, 30))


def table(header, rows):
    """Prints Markdown."""

    def spell(cell):
        return cell if isinstance(cell, str) else f"{cell:,.0f}" if 100 <= abs(cell) < 1e15 else f"{cell:.3g}"

    for row in [header, ["---"] * len(header), *rows]:
        print("|", " | ".join(map(spell, row)), "|")
    print(flush=True)
