"""Counts how often engines name a law from 1,000 rows of its values.

A file lists laws as `name,formula,variables`, with variables as `name:low:high`, and `:log` for a log-uniform one.
The chosen formula names the law if it is about as short, is within the noise on fresh rows, and is exact on them once
its constants are refitted.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from engines import add_arguments, chosen_engines, size
from parsimon import Formula, score

ROWS = 1000


def draw(variables, rng):
    columns = []
    for _, low, high, *spacing in variables:
        ends = np.array([low, high], float)
        columns.append(np.exp(rng.uniform(*np.log(ends), ROWS)) if spacing else rng.uniform(*ends, ROWS))
    return np.column_stack(columns)


def names_the_law(formula, law, X, noise):
    truth = law.predict(X)
    if size(formula) > 1.5 * size(law) + 4 or not np.isfinite(score([formula], X, truth, dtype="float64")[0]):
        return False
    weights = (np.abs(truth) + np.median(np.abs(truth))) ** -2

    def error(candidate):
        return np.sqrt(np.mean(weights * (candidate.predict(X) - truth) ** 2))

    return error(formula) < max(noise, 1e-5) and error(formula.fit(X, truth, weights)) < 1e-7


def measure(engine, row, arguments, seed):
    rng = np.random.default_rng([seed, row.Index])
    variables = [variable.split(":") for variable in row.variables.split(";")]
    law = Formula.parse(row.formula, columns=[variable[0] for variable in variables])
    X = draw(variables, rng)
    chosen, _ = engine(X, law.predict(X) * (1 + arguments.noise * rng.normal(size=ROWS)), arguments.seconds, seed)
    is_named = names_the_law(chosen, law, draw(variables, rng), arguments.noise)
    if arguments.misses and not is_named:
        print(f"  {row.name}: {chosen}")
    return is_named


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="*", default=[Path(__file__).with_name("laws.csv")])
    parser.add_argument("--noise", type=float, default=0, help="relative to each value")
    parser.add_argument("--misses", action="store_true", help="print the formulas that miss")
    add_arguments(parser, ["parsimon", "operon"])
    arguments = parser.parse_args()
    laws = pd.concat([pd.read_csv(path, dtype=str) for path in arguments.files], ignore_index=True)
    for name, engine in chosen_engines(arguments).items():
        named = [measure(engine, row, arguments, seed) for seed in arguments.seeds for row in laws.itertuples()]
        print(f"{name:18} names {sum(named)} of {len(named)} laws, {np.mean(named):.0%}", flush=True)


if __name__ == "__main__":
    main()
