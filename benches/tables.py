"""Compares engines on a folder of CSV tables, each with a header and with its target in the last column.

Each seed shuffles the rows, fits on three quarters and tests on the rest. A table counts with its median over seeds.
"""

import argparse
from itertools import takewhile
from pathlib import Path

import numpy as np
import pandas as pd
from engines import add_arguments, chosen_engines, size
from parsimon import score

SHORT = 30


def unexplained(formulas, X, y):
    """1 - R^2, and at most 2, so that one blow-up does not decide a mean."""
    return np.fmin(score(formulas, X, y, dtype="float64") / y.var(), 2)


def measure(engine, table, seconds, seed):
    rows = np.random.default_rng(seed).permutation(table)
    (X, y), (X_test, y_test) = ((part[:, :-1], part[:, -1]) for part in np.split(rows, [len(rows) * 3 // 4]))
    chosen, front = engine(X, y, seconds, seed)
    sizes = takewhile(lambda pair: pair[1] <= 1.5 * SHORT, ((formula, size(formula)) for formula in front))
    short = [formula for formula, nodes in sizes if nodes <= SHORT]
    return {
        "test R2": 1 - unexplained([chosen], X_test, y_test)[0],
        "size": size(chosen),
        "short error": min(unexplained(short, X, y), default=1),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    add_arguments(parser, ["parsimon", "operon", "linear"])
    arguments = parser.parse_args()
    tables = {path.stem: pd.read_csv(path).to_numpy(float) for path in sorted(arguments.folder.glob("*.csv"))}
    if not tables:
        parser.error(f"{arguments.folder} has no CSV file")
    by_table = {}
    for name, engine in chosen_engines(arguments).items():
        runs = {
            key: [measure(engine, table, arguments.seconds, seed) for seed in arguments.seeds]
            for key, table in tables.items()
        }
        results = pd.DataFrame({key: pd.DataFrame(rows).median() for key, rows in runs.items()}).T
        by_table[name] = results["test R2"]
        print(
            f"{name:18} mean test R2 {results['test R2'].mean():.3f}  median size {results['size'].median():3.0f}  "
            f"training 1 - R2 in {SHORT} nodes (geometric mean) {np.exp(np.log(results['short error']).mean()):.3f}",
            flush=True,
        )
    print(pd.DataFrame(by_table).round(3).to_string())


if __name__ == "__main__":
    main()
