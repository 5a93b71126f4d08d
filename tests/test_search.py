"""Budgets, repeatability and settings."""

import multiprocessing
import pickle
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import sympy
from parsimon import NSGA2, Formula, Guided, SymbolicRegressor, datasets
from sklearn.model_selection import GridSearchCV

X, y = datasets.friedman2(rows=700, random_state=0)


def fit(X=X, y=y, sample_weight=None, **settings):
    defaults = {"max_generations": 8, "random_state": 0, "n_jobs": 1}
    return SymbolicRegressor(**defaults | settings).fit(X, y, sample_weight)


def summary(regressor):
    return [str(formula) for formula in regressor.front_], regressor.history_["best_error"].tolist()


@pytest.mark.parametrize("method", ["guided", "nsga2"])
def test_threads_do_not_change_the_run(method):
    alone, *others = (summary(fit(max_generations=40, method=method, n_jobs=threads)) for threads in (1, 2, 8))
    assert others == [alone, alone]
    assert alone != summary(fit(max_generations=40, method=method, random_state=1))


@pytest.mark.parametrize("method", ["guided", "nsga2"])
def test_ten_generations_and_ten_more_equal_twenty(method):
    halves = fit(max_generations=10, method=method, warm_start=True).fit(X, y)
    assert len(halves.history_) == 20
    assert summary(halves) == summary(fit(max_generations=20, method=method))


def test_a_run_cut_anywhere_and_pickled_is_the_unbroken_run():
    settings = {"population_size": 30, "max_length": 15}
    regressor = fit(max_generations=7, warm_start=True, **settings)
    for _ in range(29):
        regressor = pickle.loads(pickle.dumps(regressor)).set_params(random_state=None).fit(X, y)
    assert regressor.history_["restarts"][-1] > 0
    assert len(set(regressor.history_["rows"])) > 1
    assert summary(regressor) == summary(fit(max_generations=210, **settings))


def test_a_run_ended_by_the_clock_is_a_prefix_of_the_repeatable_run():
    start = time.perf_counter()
    timed = fit(max_time=0.3, max_generations=None)
    assert time.perf_counter() - start < 3
    assert summary(timed) == summary(fit(max_generations=len(timed.history_)))


@pytest.mark.parametrize(
    ("change", "data", "cause"),
    [({"max_length": 9}, y, "other settings"), ({}, y + 1, "other data"), ({"random_state": 5}, y, "random_state")],
)
def test_only_the_same_run_can_be_continued(change, data, cause):
    regressor = fit(max_generations=2, warm_start=True)
    before = summary(regressor)
    with pytest.raises(ValueError, match=cause):
        regressor.set_params(**change).fit(X, data)
    assert summary(regressor) == before


@pytest.mark.parametrize("measure", ["length", "visitation_length", "variables", "recursive", "nonlinearity"])
@pytest.mark.parametrize("method", ["guided", NSGA2(accuracy_decimals=None, equal_dominates=False)])
def test_the_front_trades_loss_against_the_measure(measure, method):
    front = fit(complexity=measure, method=method, max_generations=30).front_
    complexities = [formula.complexity(measure, X) for formula in front]
    losses = [np.mean((formula.predict(X) - y) ** 2) for formula in front]
    assert len(front) > (2 if method == "guided" else 1)
    assert (np.diff(complexities) > 0).all()
    assert (np.diff(losses) < 0).all()
    np.testing.assert_allclose(front.complexities, complexities)
    np.testing.assert_allclose(front.losses, losses, rtol=1e-10)


def test_the_adaptations_keep_copies_off_the_first_front():
    plain = NSGA2(accuracy_decimals=None, equal_dominates=False)
    sizes = [fit(method=method, max_generations=40).history_["front_size"][-1] for method in (plain, NSGA2())]
    assert sizes[0] > 2 * sizes[1]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("method", ["guided", NSGA2(mutation_rate=1.0)])
def test_the_best_formula_ever_seen_is_on_the_front(method, seed):
    regressor = fit(X[:200], y[:200], population_size=10, max_generations=150, method=method, random_state=seed)
    assert regressor.front_[-1].loss / y[:200].var() <= 1.02 * regressor.history_["best_error"].min()


@pytest.mark.parametrize("mechanism", list(Guided.__dataclass_fields__))
def test_each_mechanism_can_be_switched_off(mechanism):
    settings = {"population_size": 30, "max_length": 20, "max_generations": 200}
    without = fit(method=Guided(**{mechanism: False}), **settings)
    assert without.score(X, y) > 0.5
    assert summary(without) != summary(fit(**settings))


@pytest.mark.parametrize(
    ("operators", "absent"),
    [
        (["add", "sub", "mul"], ["/x", "/(x", "sqrt", "exp", "sin", "**0.", "**1.", "**(-"]),
        (["add", "sin"], ["cos", "**"]),
    ],
)
def test_only_the_given_operators_are_used(operators, absent):
    text = " ".join(map(str, fit(operators=operators, max_generations=20).front_))
    assert [piece for piece in absent if piece in text] == []


def test_a_row_of_weight_zero_does_not_count():
    weights = np.arange(700) < 600
    spoilt = fit(X, np.where(weights, y, 1e6), weights)
    assert spoilt.model_ == fit(X[:600], y[:600]).model_


def test_the_loss_is_the_weighted_mean():
    weights = np.random.default_rng(0).uniform(0.1, 5, 700)
    regressor = fit(sample_weight=weights)
    assert regressor.model_.loss == pytest.approx(np.average((regressor.predict(X) - y) ** 2, weights=weights))


def test_initial_formulas_seed_the_search_as_text_or_from_a_front():
    seed = "9.0*sin(3.0*x0*x1) + 15.0*(x2 - 0.4)**2 + x3 + x4"
    seeded = fit(initial_formulas=[seed], max_generations=1)
    assert seeded.score(X, y) > 0.95 > fit(max_generations=1).score(X, y)
    assert fit(initial_formulas=seeded.front_, max_generations=1, random_state=1).score(X, y) > 0.95


def test_the_default_operators_take_in_those_of_the_initial_formulas():
    assert str(fit(X, 3 * np.arctan(X[:, 0]), initial_formulas=["atan(x0)"]).model_) == "3*atan(x0)"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"operators": ["add", "sine"]}, 'no operator "sine"'),
        ({"complexity": "size"}, "size"),
        ({"loss": "hinge"}, "hinge"),
        ({"max_length": 10_000}, "max_length"),
        ({"population_size": 1}, "population_size"),
        ({"max_time": -1}, "max_time"),
        ({"max_generations": 0}, "max_generations"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"method": "magic"}, "method"),
        ({"method": NSGA2(mutation_rate=2)}, "mutation_rate"),
        ({"choice": "nicest"}, "choice"),
        ({"initial_formulas": ["x10"]}, "x10"),
        ({"initial_formulas": [Formula.parse("tan(x0)")], "operators": ["add", "sin"]}, "operator"),
        ({"initial_formulas": ["log(x0 - 5)"]}, "not finite"),
    ],
)
def test_a_bad_setting_is_named(settings, cause):
    with pytest.raises(ValueError, match=cause):
        fit(**settings)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer that raises a signal")
def test_ctrl_c_keeps_the_best_so_far():
    regressor = SymbolicRegressor(max_time=60, n_jobs=2)
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.5)
    start = time.perf_counter()
    with pytest.raises(KeyboardInterrupt):
        regressor.fit(X, y)
    signal.signal(signal.SIGALRM, previous)
    assert time.perf_counter() - start < 10
    assert regressor.score(X, y) > 0.5


def threaded_summary(_=None):
    return summary(fit(n_jobs=2))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_fits_work_after_fork_and_in_python_threads():
    expected = threaded_summary()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(threaded_summary).get(60) == expected
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(threaded_summary, range(3))) == [expected] * 3


def test_it_works_inside_a_parallel_grid_search():
    regressor = SymbolicRegressor(max_generations=10, random_state=0)
    assert GridSearchCV(regressor, {"max_length": [3, 30]}, cv=2, n_jobs=2).fit(X, y).best_params_ == {"max_length": 30}


def test_a_row_without_weight_may_lie_where_the_law_is_undefined():
    table = np.random.default_rng(0).uniform(1, 3, (100, 2))
    target, weights = np.log(table[:, 0]) / table[:, 1], np.arange(100) > 0
    table[0] = -999, 0
    regressor = SymbolicRegressor(random_state=0).fit(table, target, weights)
    assert str(regressor.model_) == "log(x0)/x1"
    assert regressor.front_.losses_on(table, target, weights)[-1] < 1e-25


def test_patience_outlasts_a_change_of_loss():
    rng = np.random.default_rng(0)
    table = rng.uniform(1, 3, (400, 4))
    target = np.exp(table[:, 0] * np.sin(2 * table[:, 1])) * table[:, 2] * rng.normal(1, 0.1, 400)
    fits = [SymbolicRegressor(patience=5, max_generations=200, random_state=s).fit(table, target) for s in range(8)]
    # A run may stop before its formulas are good enough to show the noise.
    assert sum(regressor.loss_ == "relative" for regressor in fits) >= 4
    assert all(len(set(regressor.history_["validation_loss"][-5:])) == 1 for regressor in fits)


def test_an_initial_formula_is_accepted_at_any_scale_and_is_part_of_the_settings():
    table = 1e40 * np.random.default_rng(0).uniform(1, 2, (20, 4))
    regressor = SymbolicRegressor(initial_formulas=["1.75*x0 - x1"], max_generations=1, warm_start=True)
    assert regressor.fit(table, table[:, :2] @ [1.75, -1]).history_["best_error"][0] < 1e-9
    with pytest.raises(ValueError, match="other settings"):
        regressor.set_params(initial_formulas=["x2"]).fit(table, table[:, :2] @ [1.75, -1])


def test_bounds_hold_on_rows_that_were_held_out():
    table = np.linspace(0, 1, 20)[:, None]
    regressor = SymbolicRegressor(bounds=(1, 5), max_generations=5, random_state=0)
    regressor.fit(table[5:], 0.2 + 4 * table[5:, 0], X_val=table[:5], y_val=np.ones(5))
    assert min(formula.predict(table).min() for formula in regressor.front_) >= 1


def test_rows_without_weight_are_no_evidence_for_a_longer_formula():
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 3, (2000, 2))
    y, weights = x[:, 0] * x[:, 1] + rng.normal(0, 0.3, 2000), np.arange(2000) < 100
    front = SymbolicRegressor(max_generations=20, random_state=0).fit(x, y, weights).front_
    assert (front.rows, str(front[front.index_by("bic")])) == (100, "x0*x1")


def test_a_long_nonlinear_argument_of_tanh_needs_operators_of_the_users():
    x = np.random.default_rng(0).uniform(-1, 1, (300, 12))
    y = np.tanh(1.5 * np.sum(x[:, :6] * x[:, 6:], axis=1))

    def most_variables(**settings):
        front = SymbolicRegressor(max_generations=100, random_state=0, n_jobs=1, **settings).fit(x, y).front_
        calls = [call for formula in front for call in formula.to_sympy().atoms(sympy.tanh)]
        return max((len(call.free_symbols) for call in calls), default=0)

    assert most_variables() <= 9 < most_variables(operators=["add", "sub", "mul", "tanh"])
