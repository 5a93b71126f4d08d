"""Kommenda et al.: plain GP under length limits, against NSGA-II with each measure of complexity."""

from collections import Counter
from functools import partial

import numpy as np
import parsimon
from parsimon import datasets, gp
from study import Study, table

study = Study(__doc__, "housing", "tower")
runs, rows = study.size(5, 1), study.size(500, 40)
TRANSCENDENTAL = ["sin", "cos", "exp", "log"]
OPERATORS = ["add", "sub", "mul", "div", "square", "sqrt", *TRANSCENDENTAL]
MEASURES = ["length", "visitation_length", "variables", "recursive", "nonlinearity"]
shared = {"population_size": study.size(500, 20), "max_generations": study.size(100, 3), "mutation_rate": 0.25}
shared["mutation"] = ["subtree", "function_switch", "terminal_switch", "truncation", "gaussian_noise"]


def drawn(generate, size, seed):
    return *generate(min(size, rows), seed), *generate(1000, 1000 + seed)


def split(X, y, seed):
    test, train = np.split(np.random.default_rng(seed).permutation(len(y)), [len(y) // 3])
    return X[train[:rows]], y[train[:rows]], X[test], y[test]


sizes = {"poly10": 250, "friedman1": 5000, "friedman2": 5000, "breiman": 5001, "keijzer5": 1000}
sizes |= {"vladislavleva1": 100, "vladislavleva7": 300}
problems = {name: partial(drawn, getattr(datasets, name), size) for name, size in sizes.items()}
problems |= {name: partial(split, *getattr(datasets, name)()) for name in ("pagie1", "vladislavleva2")}
for name in "housing", "tower":
    if path := getattr(study.options, name):
        values = np.loadtxt(path, delimiter=",", skiprows=1)
        problems[name] = partial(split, values[:, :-1], values[:, -1])

methods = {f"GP, limit {limit}": (None, limit, {"elitism": 1, "selection": "tournament"}) for limit in (20, 50, 100)}
for suffix, search in ("", gp.NSGA2(equal_dominates=False)), (", adapted", gp.NSGA2(accuracy_decimals=3)):
    methods |= {measure.replace("_", " ") + suffix: (measure, 100, {"search": search}) for measure in MEASURES}


def trial(data, complexity, limit, settings, seed):
    """The most accurate model's training and test error, its length, and its nodes of each kind."""
    X, y, X_test, y_test = data(seed)
    problem = gp.Regression(X, y, operators=OPERATORS, complexity=complexity)
    best = gp.evolve(problem, init=gp.PTC2(limit), max_length=limit, random_state=seed, **shared, **settings).best
    formula, uses = problem.formula(best), Counter(best.primitives)
    errors = [score(formula, *part) for part in ((X, y), (X_test, y_test))]
    return (
        *errors,
        best.length,
        uses["mul"] + uses["div"],
        uses["square"] + uses["sqrt"],
        sum(uses[name] for name in TRANSCENDENTAL),
    )


def score(formula, X, y):
    return np.nan_to_num(
        parsimon.score([formula], X, y, dtype="float64", n_jobs=1)[0] / y.var(), nan=np.inf, posinf=np.inf
    )


# By method, problem and measure: the median over the runs.
results = np.array(
    [
        [np.median([trial(data, *method, seed) for seed in range(runs)], axis=0) for data in problems.values()]
        for method in methods.values()
    ]
)
summary = np.hstack([np.median(results[..., :2], axis=1), results[..., 2:].mean(axis=1)])
header = ["Method", "Training error", "Test error", "Length", "mul, div", "square, sqrt", "sin, cos, exp, log"]
table(header, [(name, *row) for name, row in zip(methods, summary, strict=True)])
table(["Test error", *problems], [(name, *row) for name, row in zip(methods, results[..., 1], strict=True)])

panels = study.panels(1, ["Test error / variance", "Length", "Uses of sin, cos, exp and log"])
colours = ["C0"] * 3 + ["C1"] * len(MEASURES) + ["C2"] * len(MEASURES)
for ax, measure in zip(panels, (1, 2, 5), strict=True):
    for place, (values, colour) in enumerate(zip(results[..., measure], colours, strict=True)):
        ax.plot(values, [place] * len(values), "o", color=colour, alpha=0.45, markersize=3.5)
    ax.plot(summary[:, measure], range(len(methods)), "k|", markersize=9)
    ax.set_yticks(range(len(methods)), list(methods) if ax is panels[0] else [])
    ax.invert_yaxis()
    ax.set_xlabel(f"a dot for each problem; the bar is their {'median' if measure == 1 else 'mean'}")
panels[0].set(xscale="log", xlim=(1e-6, 3))
study.save("complexity")
