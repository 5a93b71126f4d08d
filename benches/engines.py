"""The engines that the comparisons run. Each fits on one thread, and returns its choice and its front as formulas."""

import re
from dataclasses import fields
from functools import partial

import numpy as np
import sympy
from parsimon import Formula, Guided, SymbolicRegressor


def parsimon(X, y, seconds, seed, **settings):
    regressor = SymbolicRegressor(max_time=seconds, n_jobs=1, random_state=seed, progress=False, **settings).fit(X, y)
    return regressor.model_, list(regressor.front_)


def linear(X, y, seconds, seed):
    formula = Formula.parse(" + ".join([*(f"1.0*x{column}" for column in range(X.shape[1])), "1.0"])).fit(X, y)
    return formula, [formula]


def operon(X, y, seconds, seed):
    """NSGA-II with constant fitting. It gets columns of unit size, and a noise level for its choice by MDL."""
    from pyoperon.sklearn import SymbolicRegressor as Operon
    from sklearn.ensemble import RandomForestRegressor

    sizes, spread = np.sqrt(np.mean(X**2, axis=0)) + 1e-300, y.std()
    X, y = X / sizes, y / spread
    smoothed = RandomForestRegressor(30, random_state=0).fit(X[:2000], y[:2000]).predict(X[:2000])
    regressor = Operon(
        allowed_symbols="add,sub,mul,div,square,sqrt,exp,log,sin,cos,constant,variable",
        objectives=["r2", "length"],
        max_length=30,
        optimizer_iterations=1,
        uncertainty=[float(np.std(smoothed - y[:2000]))],
        max_time=max(1, round(seconds)),
        generations=10**9,
        max_evaluations=10**12,
        random_state=seed,
    ).fit(X, y)

    def in_users_units(tree):
        def column(match):
            return f"(x{int(match[1]) - 1}/{sizes[int(match[1]) - 1]:.17e})"

        text = re.sub(r"X(\d+)", column, regressor.get_model_string(tree, 17))
        return Formula.parse(f"{spread:.17e}*({text})")

    front = {member["length"]: member["tree"] for member in regressor.pareto_front_}
    return in_users_units(regressor.model_), [in_users_units(front[length]) for length in sorted(front)]


ENGINES = {"parsimon": parsimon, "operon": operon, "linear": linear, "nsga2": partial(parsimon, method="nsga2")}
ABLATIONS = {f"no_{field.name}": partial(parsimon, method=Guided(**{field.name: False})) for field in fields(Guided)}
ABLATIONS["none_of_them"] = partial(parsimon, method=Guided(**{field.name: False for field in fields(Guided)}))


def add_arguments(parser, default_engines):
    parser.add_argument("--engines", nargs="+", choices=ENGINES | ABLATIONS, default=default_engines)
    parser.add_argument("--ablation", action="store_true", help="run parsimon without each mechanism in turn")
    parser.add_argument("--seconds", type=float, default=1)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])


def chosen_engines(arguments):
    names = ["parsimon", *ABLATIONS, "nsga2"] if arguments.ablation else arguments.engines
    return {name: (ENGINES | ABLATIONS)[name] for name in names}


def size(formula):
    """The nodes of the SymPy expression, which is how SRBench compares engines."""
    return sum(1 for _ in sympy.preorder_traversal(formula.to_sympy()))
