"""Times what a user waits for: starting up, `predict` against the exported NumPy code, and the command from a CSV."""

import subprocess
import sys
import tempfile
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from parsimon import Formula, SymbolicRegressor

ROWS = 1_000_000
FORMULAS = [
    "x0*x1",
    "2.5*x0/(0.8 + x0)",
    "6.674e-11*x0*x1/x2**2",
    "3.1*exp(-x0/x1)*sin(2.2*x2) + 0.5*x3",
    "0.3*x0**1.7*log(x1 + x2)",
    "x0*x1 + x2*x3 + x4*x0 + 1.5*x1*x2*x3 - 0.7*x4**3",
]


def best(action, repeats=15):
    return min(timeit.repeat(action, number=1, repeat=repeats))


def command(*arguments, repeats=5):
    run = partial(subprocess.run, [sys.executable, *map(str, arguments)], check=True, capture_output=True)
    return best(run, repeats)


def predictions(array):
    frame = pd.DataFrame(array).add_prefix("x")
    regressor = SymbolicRegressor(max_generations=1, random_state=0).fit(array[:50], array[:50, 0])
    print("\nMilliseconds for a million rows of five columns, parsimon / exported NumPy:")
    print(f"{'array':>13} {'data frame':>13} {'estimator':>13}")
    for text in FORMULAS:
        module, regressor.model_ = {}, Formula.parse(text)
        exec(regressor.model_.to_python(), module)
        cases = [(regressor.model_, array), (regressor.model_, frame), (regressor, array)]
        times = [[1e3 * best(partial(f, X)) for f in (model.predict, module["predict"])] for model, X in cases]
        print(*(f"{ours:5.1f} / {theirs:5.1f}" for ours, theirs in times), text)


def tables(array, folder):
    frame = pd.DataFrame(array[:, :3], columns=["mass", "other mass", "distance"])
    frame["force"] = 6.674e-11 * frame["mass"] * frame["other mass"] / frame["distance"] ** 2
    table, model = folder / "table.csv", folder / "model.json"
    print("\nSeconds from a CSV of Newton's law of gravity:")
    for rows in (200, 10_000, ROWS):
        frame[:rows].to_csv(table, index=False)
        run = partial(command, "-m", "parsimon", repeats=1 if rows == ROWS else 3)
        fit, predict = run("fit", table, "--target", "force", "--output", model), run("predict", model, table)
        print(f"{rows:9,} rows: fit {fit:.2f}, predict {predict:.2f}; {Formula.load(model)}")


if __name__ == "__main__":
    print(f"import parsimon  {command('-c', 'import parsimon'):.2f} s")
    print(f"parsimon --help  {command('-m', 'parsimon', '--help'):.2f} s")
    values = np.random.default_rng(0).uniform(1, 2, (ROWS, 5))
    predictions(values)
    with tempfile.TemporaryDirectory() as name:
        tables(values, Path(name))
    trees = Path(__file__).parent.parent / "examples" / "cherry_trees.csv"
    seconds = command("-m", "parsimon", "fit", trees, "--target", "volume", repeats=1)
    print(f"The cherry trees, with no budget: {seconds:.2f} s")
