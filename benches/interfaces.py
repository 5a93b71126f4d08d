"""Times every feature through the interface that users call, beside its fastest peer or a stated baseline.

    python benches/interfaces.py [SECTION ...]

The last column is the baseline's time over parsimon's, so more is better. PARSIMON_SIMD forces an instruction set.
"""

import os
import subprocess
import sys
import tempfile
import timeit
from functools import partial
from pathlib import Path

import engines
import numpy as np
import pandas as pd
import parsimon
import sympy
from parsimon import Formula, SymbolicClassifier, SymbolicForecaster, SymbolicRegressor, SymbolicTransformer
from scipy.optimize import curve_fit

RNG = np.random.default_rng(0)
MILLION = 1_000_000
OPERON_SECONDS = 2.0
CURVE = "3.1*exp(-x0/x1)*sin(2.2*x2) + 0.5*x3"


def best(action):
    """The least of up to nine times, within about a second."""
    first = timeit.timeit(action, number=1)
    number = 1 if first > 0.02 else max(1, int(0.02 / timeit.timeit(action, number=1)))
    return min(
        [first, *(total / number for total in timeit.repeat(action, number=number, repeat=min(8, int(1 / first))))]
    )


def report(name, ours, theirs):
    ours, theirs = (each if isinstance(each, float) else best(each) for each in (ours, theirs))
    print(f"  {name:72}{1e3 * ours:11.4f} ms {1e3 * theirs:11.4f} ms {theirs / ours:8.2f}", flush=True)


def exported(formula):
    exec(formula.to_python(), module := {})
    return module["predict"]


def surface(rows, columns):
    X = RNG.uniform(0.5, 3, (rows, columns))
    a, b, c = (X[:, column % columns] for column in range(3))
    return X, 4 + np.sqrt(a) * np.tanh(b * c - 2) + 1 / (0.3 + (a - 1.6) ** 2) + RNG.normal(0, 0.05, rows)


def settings():
    """A generation with each setting, beside one with the defaults, on 380 rows of five columns."""
    X, y = surface(380, 5)

    def generation(target=y, **parameters):
        times = []
        for seed in range(3):
            regressor = SymbolicRegressor(max_generations=60, n_jobs=1, random_state=seed, progress=False)
            fit = partial(regressor.set_params(**{"loss": "squared"} | parameters).fit, X, target)
            times.append(timeit.timeit(fit, number=1) / len(regressor.history_))
        return float(np.mean(times))

    usual = ["add", "sub", "mul", "div", "sqrt", "pow", "exp", "log", "sin", "cos", "tanh"]
    losses = [None, "relative", "absolute", "huber", parsimon.Quantile(0.9), "log(1 + (y - prediction)**2)"]
    cases = [
        *({"loss": loss} for loss in losses),
        {"loss": "poisson", "target": RNG.poisson(20 * y)},
        {"loss": "logistic", "target": y + RNG.normal(0, 0.3, len(y)) > np.median(y)},
        {"loss": lambda y, prediction: np.abs(y - prediction)},
        *({"complexity": measure} for measure in ["visitation_length", "variables", "recursive", "nonlinearity"]),
        {"operators": [*usual, "bump(x) = 1/(1 + x**2)"]},
        {"units": {"x0": "m", "x1": "s", "x2": "1/s", "x3": "m", "x4": "kg"}, "target_unit": "m"},
        {"monotonic": {"x1": 1, "x2": 1}},
        {"bounds": (2, 9)},
        {"template": "f(x0) + g(x0)*tanh(h(x1, x2))"},
        {"costs": {"tanh": 3, "x0": 2}},
        {"max_constants": 4},
        {"max_nesting": {"tanh": {"tanh": 0, "exp": 0}}},
        {"max_argument_length": {"tanh": 9}},
        {"validation_fraction": 0.2},
        {"method": "nsga2"},
    ]
    baseline = min(generation(), generation())
    for case in cases:
        name, value = next(iter(case.items()))
        report(f"{name}={'a Python function' if callable(value) else value}"[:62], generation(**case), baseline)


def shapes():
    """The time to reach the test error that Operon has after two seconds, beside those two seconds."""
    for rows, columns in [(20, 1), (20, 500), (1000, 1), (1000, 500), (MILLION, 1), (MILLION, 10), (100_000, 500)]:
        X, y = surface(rows + 2000, columns)

        def measure(engine, seconds, X=X, y=y, rows=rows):
            start = timeit.default_timer()
            chosen, _ = engine(X[:rows], y[:rows], seconds, 0)
            return timeit.default_timer() - start, np.fmin(parsimon.score([chosen], X[rows:], y[rows:])[0], np.inf)

        _, goal = measure(engines.operon, OPERON_SECONDS)
        runs = (measure(engines.parsimon, seconds) for seconds in 0.025 * 2.0 ** np.arange(8))
        report(
            f"{rows:,} rows of {columns} columns",
            next((time for time, error in runs if error <= goal), np.inf),
            OPERON_SECONDS,
        )


def formulas():
    """`Formula` and `score`, beside the exported NumPy code, SciPy's `curve_fit` and SymPy."""
    curve = Formula.parse(CURVE)
    for rows, columns in [(20, 5), (20, 500), (30_000, 5), (MILLION, 5), (100_000, 500)]:
        X = RNG.uniform(1, 2, (rows, columns))
        for formula in Formula.parse("x0*x1"), curve:
            for kind, table in ("array", X), ("frame", pd.DataFrame(X).add_prefix("x")):
                name = f"predict {formula.length} nodes, {kind} of {rows:,} x {columns}"
                report(name, partial(formula.predict, table), partial(exported(formula), table))
    for rows in 20, MILLION:
        X = RNG.uniform(1, 2, (rows, 4))
        y, start = curve.predict(X) + RNG.normal(0, 0.01, rows), curve.rounded(1)

        def model(X, a, b, c):
            return a * np.exp(-X[:, 0] / X[:, 1]) * np.sin(b * X[:, 2]) + c * X[:, 3]

        report(f"fit, {rows:,} rows", partial(start.fit, X, y), partial(curve_fit, model, X, y, start.constants))
        for dtype in np.float32, np.float64:
            table, target, predict = X.astype(dtype), y.astype(dtype), exported(curve)
            ours = partial(parsimon.score, [curve] * 20, table, target, dtype)
            theirs = partial(lambda X, y, f: [np.mean((f(X) - y) ** 2) for _ in range(20)], table, target, predict)
            report(f"score 20 formulas in {dtype.__name__}, {rows:,} rows", ours, theirs)
    symbolic = curve.to_sympy()
    report("parse", partial(Formula.parse, CURVE), partial(sympy.sympify, CURVE))
    report("to_latex", curve.to_latex, partial(sympy.latex, symbolic))
    report("derivative", partial(curve.derivative, "x1"), lambda: (sympy.core.cache.clear_cache(), symbolic.diff("x1")))


def estimators():
    """Using a fitted estimator, beside gplearn's on the same table, or beside a loop over the exported NumPy code."""
    from gplearn import genetic

    X, y = surface(500, 5)
    quick, theirs = {"max_generations": 20, "random_state": 0, "progress": False}, {"generations": 5, "random_state": 0}
    pairs = [
        (SymbolicRegressor(**quick), genetic.SymbolicRegressor(**theirs), y, "predict"),
        (SymbolicClassifier(**quick), genetic.SymbolicClassifier(**theirs), y > np.median(y), "predict_proba"),
        (SymbolicTransformer(**quick), genetic.SymbolicTransformer(**theirs, n_components=4), y, "transform"),
    ]
    for ours, peer, target, method in pairs:
        report(
            f"{type(ours).__name__}: 20 generations, and gplearn's 5",
            *(partial(each.fit, X, target) for each in (ours, peer)),
        )
        for rows in 20, MILLION:
            table = RNG.uniform(0.5, 3, (rows, 5))
            report(f"{method}, {rows:,} rows", *(partial(getattr(each, method), table) for each in (ours, peer)))
    series = np.sin(np.arange(300) / 3) ** 3 + RNG.normal(0, 0.05, 300)
    forecaster = SymbolicForecaster(**quick).fit(series)
    step, row = exported(forecaster.model_), dict.fromkeys(forecaster.model_.variables, series[-1:])
    report("forecast 1,000 steps", partial(forecaster.predict, 1000), lambda: [step(row) for _ in range(1000)])


def command():
    """The command line, beside a script that reads the table with pandas, and then copies it or starts Operon on it."""

    def python(*arguments):
        return partial(subprocess.run, [sys.executable, *map(str, arguments)], check=True, capture_output=True)

    report("import parsimon", python("-c", "import parsimon"), python("-c", "import pandas"))
    report("parsimon --help", python("-m", "parsimon", "--help"), python("-c", "import pandas"))
    plain = pd.DataFrame(RNG.uniform(1, 2, (MILLION, 3)), columns=["mass", "other mass", "distance"])
    plain["force"] = 6.674e-11 * plain["mass"] * plain["other mass"] / plain["distance"] ** 2
    mixed = plain.assign(lab=RNG.choice(["north", "south"], MILLION), time=pd.date_range("2020", None, MILLION, "7s"))
    wide = pd.DataFrame(RNG.normal(size=(20_000, 500)).round(5)).add_prefix("c").eval("force = c1*c2")
    files = {
        "20 rows": (plain[:20], {}),
        "a million rows": (plain, {}),
        "the same with decimal commas": (plain, {"sep": ";", "decimal": ","}),
        "the same with categories and times": (mixed, {}),
        "20,000 rows of 500 columns": (wide, {}),
    }
    operon = "from pyoperon.sklearn import SymbolicRegressor as S; y = table.pop('force')"
    operon += "; data = table.select_dtypes('number').to_numpy(), y.to_numpy(copy=True)"
    operon += "; print(S(generations=1, n_threads=2, random_state=0).fit(*data).score(*(a[:1000] for a in data)))"
    with tempfile.TemporaryDirectory() as folder:
        table, model = Path(folder, "table.csv"), Path(folder, "model.json")
        for name, (frame, dialect) in files.items():
            frame.to_csv(table, index=False, **dialect)
            read = f"import pandas, sys; table = pandas.read_csv({str(table)!r}, **{dialect})"
            fit = best(python("-m", "parsimon", "fit", table, "--target", "force", "--output", model))
            peer = python("-c", f"{read}; {operon}")
            report(f"fit a law, {name}; Operon's start, R2 {float(peer().stdout):.2f}", fit, peer)
            report("  the same; only reading", fit, python("-c", read))
            predict = python("-m", "parsimon", "predict", model, table)
            report("  predict; copying", predict, python("-c", f"{read}; table.to_csv(sys.stdout)"))


def toolkit():
    """`gp`, beside DEAP."""
    subprocess.run([sys.executable, Path(__file__).with_name("against_deap.py")], check=True)


def avx2():
    """The sections on settings and formulas again, with AVX2 forced."""
    subprocess.run(
        [sys.executable, __file__, "settings", "formulas"], env=os.environ | {"PARSIMON_SIMD": "avx2"}, check=True
    )


SECTIONS = {section.__name__: section for section in (settings, shapes, formulas, estimators, command, toolkit, avx2)}

if __name__ == "__main__":
    for name in sys.argv[1:] or SECTIONS:
        print(f"\n{SECTIONS[name].__doc__} ({parsimon.instruction_set()})", flush=True)
        SECTIONS[name]()
