"""How time and memory grow with the rows, the columns, the population and the workers.

Each memory figure comes from a process of its own. Linux only.
"""

import multiprocessing
import re
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from parsimon import SymbolicRegressor, datasets


def law(X):
    return 2.31 * X[:, 0] * X[:, 1] + 1.47 * np.sin(X[:, 2]) - 0.83 / X[:, -1]


def table(rows, columns=10):
    rng = np.random.default_rng(0)
    X = rng.uniform(0.5, 3, (rows, columns))
    return X, law(X) + rng.normal(0, 0.3, rows)


def timed_fit(X, y, executor=None, **parameters):
    regressor = SymbolicRegressor(random_state=0, progress=False, **parameters)
    start = time.perf_counter()
    regressor.fit(X, y, executor=executor)
    return time.perf_counter() - start, regressor


def memory(field):
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def deadline(rows, columns, kind, seconds):
    X, y = table(rows, columns)
    X = X.astype(np.float32) if kind == "float32" else X
    given = pd.DataFrame(X).add_prefix("x") if kind == "data frame" else X
    Path("/proc/self/clear_refs").write_text("5")
    before = memory("VmRSS")
    elapsed, regressor = timed_fit(given, y, max_time=seconds)
    added = (memory("VmHWM") - before) / (X.nbytes + y.nbytes)
    print(
        f"{rows:10,} x {columns:<6,} {kind:10} {elapsed:5.2f} s of {seconds:2}, memory +{added:.2f}x", regressor.model_
    )


def growth(name, values, measure):
    seconds = [min(measure(value) for _ in range(2)) for value in values]
    print(f"{name}:", ", ".join(f"{value:,} in {each:.3f} s" for value, each in zip(values, seconds, strict=True)))


def time_to_law(rows):
    """Of the shortest run whose model is within a thirtieth of the noise of the law."""
    X, y = table(rows)
    for generations in range(2, 200, 2):
        elapsed, regressor = timed_fit(X, y, max_generations=generations)
        if np.std(regressor.predict(X[:1000]) - law(X[:1000])) < 0.01:
            return elapsed
    return np.inf


def dask_workers():
    from distributed import Client

    X, y = datasets.friedman1(rows=2000, random_state=0)
    runs = []
    for workers in (1, 2):
        with Client(n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
            timed_fit(X, y, client, islands=4, max_generations=1)
            runs.append(timed_fit(X, y, client, islands=4, max_generations=500))
    (one, first), (two, second) = runs
    print(f"two Dask workers: {one / two:.2f}x one, {'the same' if first.front_ == second.front_ else 'ANOTHER'} front")


if __name__ == "__main__":
    cases = [
        (10**7, 10, "float64", 10),
        (10**7, 10, "float32", 3),
        (10**7, 10, "data frame", 3),
        (10**6, 10, "float64", 1),
        (1000, 10_000, "float64", 1),
    ]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as executor:
        for case in cases:
            executor.submit(deadline, *case).result()
    growth(
        "50 generations, by rows", [10**5, 10**6, 10**7], lambda rows: timed_fit(*table(rows), max_generations=50)[0]
    )
    growth(
        "10 generations, by population",
        [200, 2000, 20_000, 200_000],
        lambda size: timed_fit(*table(100_000), max_generations=10, population_size=size)[0],
    )
    growth("to the law, by rows", [10**4, 10**6], time_to_law)
    dask_workers()
