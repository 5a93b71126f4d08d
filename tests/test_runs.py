"""Runs are not lost: to a kill, a full disk, Ctrl-C, another process or their own length."""

import copy
import json
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import joblib
import numpy as np
import pytest
from parsimon import SymbolicClassifier, SymbolicForecaster, SymbolicRegressor, SymbolicTransformer, datasets
from sklearn.model_selection import GridSearchCV

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses signals, fork and /proc")

# Each kind defines `run(generations, **settings)`, and `summary(result)`: its generations, and what it found.
PRELUDES = {
    "regression": """
from parsimon import datasets
from parsimon._estimators.searcher import Searcher
X, y = datasets.friedman2(rows=60, random_state=0)
fixed = dict(population_size=10, max_length=15, operators=["add", "mul", "sin"])
def run(generations, **settings):
    return Searcher(max_generations=generations, random_state=0, **fixed, **settings).fit(X, y)
def summary(fitted):
    return [len(fitted.history_), list(map(str, fitted.front_)), fitted.history_["best_error"].tolist()]
""",
    "gp": """
from parsimon import gp
problem, fixed = gp.Parity(7), dict(population_size=40, max_length=40, demes="ring", bloat_control="tarpeian")
def run(generations, **settings):
    return gp.evolve(problem, max_generations=generations - 1, random_state=0, **fixed, **settings)
def summary(run):
    return [len(run.history), list(map(str, run.population)), run.history["mean_fitness"].tolist()]
""",
}


class Kind:
    """One kind of run, in this process and in new ones."""

    def __init__(self, name):
        self.name, names = name, {}
        exec(PRELUDES[name], names)
        self.run, self.summary = names["run"], names["summary"]

    def result(self, generations, **settings):
        return self.summary(self.run(generations, n_jobs=1, **settings))

    def start(self, code):
        command = [sys.executable, "-c", f"import json, os, resource, signal\n{PRELUDES[self.name]}\n{code}"]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def output(self, code):
        output, errors = (child := self.start(code)).communicate(timeout=300)
        assert child.returncode == 0, errors
        return json.loads(output)


@pytest.fixture(params=PRELUDES)
def kind(request, tmp_path, monkeypatch):
    # An import path that is relative would be lost with the working directory.
    monkeypatch.setenv("PYTHONPATH", ":".join(str(Path(entry).resolve()) for entry in sys.path))
    monkeypatch.chdir(tmp_path)
    return Kind(request.param)


def wait_for_saves(child, count):
    seen, deadline = set(), time.monotonic() + 60
    while len(seen) < count:
        assert child.poll() is None, child.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.01)
        seen |= {path.stat().st_mtime_ns for path in Path().glob("run")}


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_or_interrupted_script_ends_and_its_run_resumes_to_the_unbroken_result(kind, ending):
    child = kind.start("signal.signal(2, signal.default_int_handler); run(10**9, checkpoint='run', n_jobs=2)")
    try:
        wait_for_saves(child, 2 if ending == signal.SIGKILL else 1)
    finally:
        child.send_signal(ending)
        child.communicate(timeout=60)
    assert child.returncode == -ending
    stored = kind.result(1, checkpoint="run")[0]
    assert stored > 1 or ending == signal.SIGINT
    assert kind.result(stored + 3, checkpoint="run") == kind.result(stored + 3)
    assert list(Path().iterdir()) == [Path("run")]


def test_a_save_that_fails_leaves_the_earlier_file_whole(kind):
    kind.run(2, checkpoint="run")
    before = Path("run").read_bytes()
    child = kind.start("resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)); run(5, checkpoint='run')")
    assert "File too large" in child.communicate(timeout=60)[1]
    assert (list(Path().iterdir()), Path("run").read_bytes()) == ([Path("run")], before)


def test_threads_processes_and_fork_do_not_change_a_run(kind):
    code = """
results = [summary(run(6, n_jobs=threads)) for threads in (2, 8)]
if os.fork() == 0:
    signal.alarm(100)
    print(json.dumps([*results, summary(run(6, n_jobs=2))]), flush=True)
    os._exit(0)
os.wait()
"""
    assert kind.output(code) == [kind.result(6)] * 3


def test_memory_levels_off_over_many_runs_and_many_generations(kind):
    code = """
def peak_after(runs, generations):
    for _ in range(runs):
        run(generations, n_jobs=min(runs, 2))
    return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1024
print([peak_after(20, 2), peak_after(180, 2), peak_after(1, 1000), peak_after(1, 10_000)])
"""
    few_runs, many_runs, few_generations, many_generations = kind.output(code)
    assert many_runs - few_runs < 5
    assert many_generations - few_generations < 20


def test_estimators_predict_and_continue_after_deepcopy_and_after_joblib_in_a_new_process(tmp_path):
    X, y = datasets.friedman2(rows=60, random_state=0)
    settings = {"max_generations": 2, "population_size": 20, "random_state": 0, "n_jobs": 1, "warm_start": True}
    uses = [
        (SymbolicRegressor(**settings), (X, y), "predict", X),
        (SymbolicClassifier(**settings), (X, np.digitize(y, np.quantile(y, [0.3, 0.6]))), "predict_proba", X),
        (SymbolicTransformer(**settings), (X, y), "transform", X),
        (SymbolicForecaster(**settings), (np.sin(np.arange(60)) + y / y.max() / 10,), "predict", 5),
    ]
    for estimator, data, *_ in uses:
        estimator.fit(*data)
    outputs = "[[getattr(e, use)(at).tolist(), getattr(e.fit(*data), use)(at).tolist()] for e, data, use, at in uses]"
    joblib.dump(uses, tmp_path / "uses")
    code = f"import joblib, json, sys; uses = joblib.load(sys.argv[1]); print(json.dumps({outputs}))"
    elsewhere = json.loads(subprocess.check_output([sys.executable, "-c", code, tmp_path / "uses"]))
    assert elsewhere == eval(outputs, {"uses": copy.deepcopy(uses)}) == eval(outputs, {"uses": uses})


def test_a_warm_start_with_a_checkpoint_goes_on_from_the_later_of_the_two(tmp_path):
    data, path = datasets.friedman2(rows=60, random_state=0), tmp_path / "run"
    regressor = SymbolicRegressor(max_generations=5, warm_start=True, checkpoint=path, random_state=0)
    assert [len(regressor.fit(*data).history_) for _ in range(2)] == [5, 10]
    regressor.set_params(checkpoint=None).fit(*data).set_params(checkpoint=path).fit(*data)
    assert regressor.front_ == SymbolicRegressor(max_generations=20, random_state=0).fit(*data).front_


def test_ctrl_c_stops_a_grid_search():
    search = GridSearchCV(SymbolicRegressor(max_time=60), {"max_length": [10, 20]})
    threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        search.fit(*datasets.friedman2(rows=200, random_state=0))


def test_one_second_on_a_million_rows_gives_a_usable_model():
    X, y = datasets.friedman1(rows=1_000_000, random_state=0)
    start = time.monotonic()
    regressor = SymbolicRegressor(max_time=1, random_state=0).fit(X, y)
    assert time.monotonic() - start < 4
    assert regressor.score(X[:10_000], y[:10_000]) > 0.6
