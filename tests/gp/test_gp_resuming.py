"""Runs that are cut up, stored, interrupted and killed end as unbroken ones do."""

import copy
import operator
import pickle
import re
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from parsimon import Formula, gp
from parsimon.gp._recipe import NAMES

ANT, SEXTIC = gp.SantaFeAnt(), gp.Sextic()
COUNTING = gp.Grammar([gp.Function(operator.add, 2), gp.Terminal(1), gp.Terminal(-1)])
SMALL = {"population_size": 40, "stop_when_solved": False, "random_state": 0}


def summary(run):
    history = {name: values.tobytes() for name, values in dict(run.history).items()}
    programs = [(str(it), it.objectives, it.hits, it.solved) for it in [run.best, *run.front, *run.population]]
    return history, programs, run.solved_at, run.births.by_length.tolist(), run.births.exchanges.tolist()


def distance(program):
    return abs(program() - 99)


EVERY_PART = [
    {family.__name__.lower().replace("tcontrol", "t_control"): name}
    | ({"search": "nsga2"} if name == "crowded_tournament" else {})
    | ({"seeds": ["x", "mul(x, x)"]} if family is gp.Seeding else {})
    for family, names in NAMES.items()
    for name in names
]
BLENDS = [
    {"demes": gp.Demes(3, interval=3), "bloat_control": ["tarpeian", gp.DynamicLimit(3, heavy=True)], "elitism": 1},
    {"demes": gp.Demes(2, interval=1), "search": gp.Annealing(0.1, 0.8)},
    {"search": gp.NSGA2(accuracy_decimals=2), "sharing": "behaviour", "marker_levels": 1},
]


@pytest.mark.parametrize("settings", EVERY_PART + BLENDS, ids=str)
def test_ten_generations_and_ten_more_are_twenty(settings):
    half = pickle.loads(pickle.dumps(gp.evolve(SEXTIC, max_generations=10, n_jobs=2, **SMALL, **settings)))
    resumed = gp.evolve(SEXTIC, resume=half, max_generations=10, stop_when_solved=False, n_jobs=3)
    assert summary(resumed) == summary(gp.evolve(SEXTIC, max_generations=20, n_jobs=1, **SMALL, **settings))
    assert len(half.history) == 11


@pytest.mark.parametrize("settings", [{"init": "ramped"}, *BLENDS], ids=str)
def test_a_generation_that_an_error_cuts_short_leaves_no_trace(settings):
    rng, failures = np.random.default_rng(0), 0

    def fitness(program, chance):
        if rng.random() < chance:
            raise ZeroDivisionError
        return gp.Score(-distance(program), cases=[program()])

    run, flaky = None, gp.Problem(COUNTING, lambda it: fitness(it, 0.03), maximize=True)
    while run is None or len(run.history) < 9:
        try:
            left = 9 - max(1, len(run.history) if run else 0)
            run = gp.evolve(flaky, resume=run, max_generations=left, **SMALL, **settings)
        except ZeroDivisionError as error:
            run, failures = pickle.loads(pickle.dumps(getattr(error, "run", None) or run)), failures + 1
    steady = gp.Problem(COUNTING, lambda it: fitness(it, 0), maximize=True)
    assert summary(run) == summary(gp.evolve(steady, max_generations=8, **SMALL, **settings))
    assert failures > 1


def test_a_checkpoint_counts_generations_from_the_start_and_keeps_its_stream(tmp_path):
    path, settings = tmp_path / "run", SMALL | {"random_state": None}
    gp.evolve(ANT, max_generations=4, checkpoint=path, **SMALL)
    whole = summary(gp.evolve(ANT, max_generations=9, **SMALL))
    for generations in 9, 9, 2:
        assert summary(gp.evolve(ANT, max_generations=generations, checkpoint=str(path), **settings)) == whole
    assert list(tmp_path.iterdir()) == [path]


def test_a_resumed_run_can_take_a_checkpoint_and_a_solved_one_stays_put(tmp_path):
    half = copy.deepcopy(gp.evolve(ANT, max_generations=4, **SMALL))
    for _ in range(2):
        run = gp.evolve(ANT, resume=half, max_generations=5, checkpoint=tmp_path / "run")
        assert summary(run) == summary(gp.evolve(ANT, max_generations=9, **SMALL))
    solved = gp.evolve(gp.Xor(), random_state=0)
    assert summary(gp.evolve(gp.Xor(), resume=solved)) == summary(solved)


@pytest.mark.parametrize(
    ("first", "second", "change", "message"),
    [
        (ANT, SEXTIC, {}, "another problem"),
        (ANT, gp.SantaFeAnt(400), {}, "another problem"),
        (gp.Regression([[1], [2]], [1, 2]), gp.Regression([[1], [2]], [1, 3]), {}, "another problem"),
        (gp.Problem(COUNTING, distance), gp.Problem(COUNTING, distance, maximize=True), {}, "another problem"),
        (gp.Problem(COUNTING, distance), gp.Problem(COUNTING, lambda it: it()), {}, "another fitness function"),
        (ANT, ANT, {"population_size": 41, "elitism": 1}, "other settings: population_size, elitism"),
        (ANT, ANT, {"random_state": 1}, "other settings: random_state"),
        (ANT, ANT, {"seeds": "move"}, "other settings: seeds"),
    ],
)
def test_a_run_of_another_problem_or_other_settings_is_refused(tmp_path, first, second, change, message):
    path = tmp_path / "run"
    run = gp.evolve(first, max_generations=2, checkpoint=path, **SMALL)
    before = path.read_bytes(), path.stat().st_ino
    for source in {"checkpoint": path}, {"resume": run}:
        with pytest.raises(ValueError, match=f"cannot resume .*{message}"):
            gp.evolve(second, **SMALL | change | source)
    assert (path.read_bytes(), path.stat().st_ino) == before


def test_a_fitness_that_wavers_is_not_taken_for_another():
    problem = gp.Problem(COUNTING, lambda it, rng=np.random.default_rng(0): it() + rng.random())  # noqa: B008
    assert (
        len(gp.evolve(problem, resume=gp.evolve(problem, max_generations=1, **SMALL), max_generations=1).history) == 3
    )


def test_a_checkpoint_that_cannot_be_written_is_found_out_before_any_work(tmp_path):
    with pytest.raises(FileNotFoundError, match=re.escape("cannot save to")):
        gp.evolve(gp.Problem(COUNTING, pytest.fail), checkpoint=tmp_path / "missing" / "run")


def slow_table(rows):
    X = np.random.default_rng(0).uniform(1, 2, (rows, 2))
    return gp.Regression(X, X[:, 0] / X[:, 1] ** 0.3)


def sleepy(program):
    time.sleep(0.01)
    return distance(program)


# Each generation would take a minute or more.
LONG_GENERATIONS = {
    "rows": lambda: (slow_table(1_000_000), {"population_size": 100_000}),
    "python": lambda: (gp.Problem(COUNTING, sleepy), {"population_size": 10_000}),
    "sharing": lambda: (ANT, {"population_size": 200_000, "sharing": "structure"}),
}


@pytest.mark.parametrize("kind", LONG_GENERATIONS)
def test_the_clock_and_ctrl_c_cut_a_long_generation_short(kind):
    problem, settings = LONG_GENERATIONS[kind]()
    start = time.monotonic()
    run = gp.evolve(problem, max_time=0.5, stop_when_solved=False, n_jobs=2, **settings)
    assert run.best.fitness == problem.score(run.best).fitness
    threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt) as raised:
        gp.evolve(problem, resume=run, stop_when_solved=False, n_jobs=2)
    assert time.monotonic() - start < 15
    assert raised.value.run.best.fitness is not None


def test_a_callback_that_raises_leaves_the_run_saved(tmp_path):
    with pytest.raises(ZeroDivisionError) as raised:
        gp.evolve(ANT, callback=lambda it: 1 / (it.number - 3) > 0, checkpoint=tmp_path / "run", **SMALL)
    assert len(raised.value.run.history) == 4
    assert summary(gp.evolve(ANT, max_generations=0, checkpoint=tmp_path / "run", **SMALL)) == summary(raised.value.run)


def test_runs_in_several_threads_do_not_disturb_each_other():
    def evolve(problem):
        return summary(gp.evolve(problem, max_generations=10, n_jobs=2, **SMALL))

    problems = [ANT, gp.Problem(COUNTING, distance)] * 3
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(evolve, problems)) == list(map(evolve, problems))


def test_a_chain_5000_deep_evolves_and_resumes():
    problem, chain = gp.Problem(COUNTING, lambda it: it(), maximize=True), "add(1, " * 4999 + "1" + ")" * 4999
    run = gp.evolve(problem, seeds=chain, seeding="copies", population_size=6, max_generations=1, random_state=0)
    run = gp.evolve(problem, resume=pickle.loads(pickle.dumps(run)), max_generations=1)
    assert run.best() == run.best.fitness >= 5000 <= run.best.depth


def test_a_formula_seeds_a_regression():
    X = pd.DataFrame(np.random.default_rng(0).uniform(-2, 2, (30, 2)), columns=["a", "b c"])
    problem = gp.Regression(X, np.sin(np.pi * X["b c"]) - X["a"] ** 2, linear_scaling=False)
    run = gp.evolve(problem, seeds=Formula.parse("sin(pi*`b c`) - a**2"), population_size=5)
    assert run.solved_at == 0
    assert gp.evolve(problem, seeds=[problem.formula(run.best)], population_size=5).solved_at == 0
    with pytest.raises(ValueError, match="seed 0: the formula reads 'z'"):
        gp.evolve(problem, seeds=Formula.parse("z"))
    with pytest.raises(ValueError, match="a column that X lacks"):
        gp.Regression(X.to_numpy(), X["a"]).parse(Formula.parse("x2"))
