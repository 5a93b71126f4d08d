"""What all estimators share: several searches in one fit, validation data, and runs that are cut up."""

import pickle
import signal
import time

import numpy as np
import pandas as pd
import polars as pl
import pytest
from parsimon import SymbolicClassifier, SymbolicForecaster, SymbolicRegressor, SymbolicTransformer, datasets

X, NOISY = datasets.friedman2(rows=200, random_state=0)
EXACT = X[:, 0] * X[:, 1]
BOTH = np.column_stack([NOISY, EXACT])
QUICK = {"max_generations": 6, "population_size": 40, "random_state": 0, "n_jobs": 1}
JOBS = [
    (SymbolicRegressor, (X, BOTH)),
    (SymbolicClassifier, (X, np.digitize(NOISY, [12, 17]))),
    (SymbolicTransformer, (X, NOISY)),
    (SymbolicForecaster, (np.convolve(NOISY[:28], [1, 2, 1], "valid"),)),
]
every_estimator = pytest.mark.parametrize(("kind", "data"), JOBS, ids=[kind.__name__ for kind, _ in JOBS])


def regressor(**settings):
    return SymbolicRegressor(**QUICK | settings)


def test_each_target_gets_the_front_that_it_would_get_alone():
    together, apart = regressor().fit(X, BOTH), [regressor().fit(X, y) for y in BOTH.T]
    assert together.front_ == [each.front_ for each in apart]
    assert together.model_ == [each.model_ for each in apart]
    np.testing.assert_array_equal(together.predict(X), np.column_stack([each.predict(X) for each in apart]))
    assert together.choose(0).model_ == [each.front_[0] for each in apart]
    assert together.choose(X=X, y=BOTH).model_ == [each.front_[-1] for each in apart]


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_targets_lend_their_names_and_are_found_by_them(make):
    validation = {"X_val": X, "y_val": make({"area": EXACT, "height": NOISY})}
    fitted = regressor().fit(X, make({"height": NOISY, "area": EXACT}), **validation)
    assert fitted.model_[0].summary().startswith("height = ")
    assert fitted.model_[1].summary() == "area = x0*x1"
    with pytest.raises(ValueError, match=r"column 'area' of y has a missing value \(NaN\) in row 0"):
        fitted.fit(X, make({"height": NOISY, "area": EXACT * np.nan}))


@pytest.mark.parametrize("order", [[0, 1, 1, 1], [1, 1, 1, 0]])
def test_the_time_that_exact_targets_leave_goes_to_the_other(order):
    start = time.perf_counter()
    regressor(max_time=1, max_generations=None).fit(X, BOTH[:, order])
    assert 0.7 < time.perf_counter() - start < 3.5


def test_sigma_may_be_given_for_each_target():
    sigma = np.column_stack([1 + X[:, 3], 1 + X[:, 4]])
    y = np.column_stack([NOISY, -NOISY])
    apart = [regressor().fit(X, y[:, place], sigma=sigma[:, place]).front_ for place in range(2)]
    assert regressor().fit(X, y, sigma=sigma).front_ == apart
    assert regressor().fit(X, y, sigma=sigma[:, 0]).front_[0] == apart[0] != regressor().fit(X, NOISY).front_


def test_validation_data_choose_the_formula_and_stop_the_search():
    fitted = regressor(max_generations=2000, patience=5).fit(X[:40], NOISY[:40], X_val=X[40:], y_val=NOISY[40:])
    errors = [np.mean((formula.predict(X[40:]) - NOISY[40:]) ** 2) for formula in fitted.front_]
    assert fitted.front_.chosen == np.argmin(errors)
    assert len(fitted.history_["validation_loss"]) < 200


def test_validation_data_are_read_like_the_training_data():
    frame = pd.DataFrame({"a": X[:, 0], "wood": np.resize(["ash", "elm", "oak"], 200), "b": X[:, 1]})
    y = NOISY + 9 * (frame["wood"] == "oak")
    as_numbers = np.column_stack([frame["a"], pd.get_dummies(frame["wood"]), frame["b"]])
    held = (frame["wood"] != "ash") & (frame.index > 100)
    named = regressor().fit(frame[:100], y[:100], X_val=frame.loc[held, ["b", "wood", "a"]], y_val=y[held])
    plain = regressor().fit(as_numbers[:100], y[:100], X_val=as_numbers[held], y_val=y[held])
    np.testing.assert_array_equal(named.history_["validation_loss"], plain.history_["validation_loss"])
    with pytest.raises(ValueError, match=r"X_val .* 'fir' in row 0, a category that was not seen"):
        named.fit(frame, y, X_val=frame.assign(wood="fir"), y_val=y)


def test_a_held_out_share_is_taken_from_each_class_and_leaves_each_a_row():
    y = np.repeat(["common", "rare", "lone"], [179, 20, 1])
    fitted = SymbolicClassifier(validation_fraction=0.5, **QUICK).fit(X, y)
    shares = [1 / (1 + np.exp(-front[0].predict(X[:1])[0])) for front in fitted.front_]
    assert fitted.front_[0].rows == 100
    assert shares == pytest.approx([0.89, 0.01, 0.1], rel=0.4)


@pytest.mark.parametrize(
    ("settings", "arguments", "cause"),
    [
        ({"validation_fraction": 1}, {}, "between 0 and 1"),
        ({"validation_fraction": 1e-3}, {}, "too few"),
        ({}, {"y_val": NOISY}, "need X_val"),
        ({}, {"X_val": X}, "y_val is None"),
        ({}, {"X_val": X[:, :3], "y_val": NOISY}, "X_val .* 3 column"),
        ({}, {"X_val": X, "y_val": NOISY[:5]}, "y_val has 5"),
        ({}, {"sigma": -1.0}, "sigma must be positive"),
        ({}, {"sigma": 1e-200}, "from 1e-150"),
    ],
)
def test_bad_validation_data_are_named(settings, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        regressor(**settings).fit(X, NOISY, **arguments)


@every_estimator
def test_a_run_that_is_pickled_or_checkpointed_midway_is_the_unbroken_run(kind, data, tmp_path):
    def fit(**settings):
        return kind(**QUICK | {"validation_fraction": 0.25} | settings).fit(*data)

    whole = fit()
    pickled = pickle.loads(pickle.dumps(fit(max_generations=3, warm_start=True)))
    fit(max_generations=3, checkpoint=tmp_path / "run.bin")
    resumed = fit(checkpoint=tmp_path / "run.bin", random_state=None)
    assert whole.front_ == pickled.set_params(random_state=None).fit(*data).front_ == resumed.front_


@pytest.mark.parametrize("change", [{"patience": 3}, {"choice": "validation"}])
def test_a_run_that_would_hold_out_other_rows_is_refused_with_a_remedy_that_works(change, tmp_path):
    for place, (before, after) in enumerate([({}, change), (change, {})]):
        regressor(checkpoint=tmp_path / f"{place}", **before).fit(X, NOISY)
        with pytest.raises(ValueError, match=r"held out another share.*patience.*validation_fraction"):
            regressor(checkpoint=tmp_path / f"{place}", **after).fit(X, NOISY)
    regressor(checkpoint=tmp_path / "1", validation_fraction=0.2).fit(X, NOISY)
    estimator = regressor(warm_start=True, validation_fraction=0.2).fit(X, NOISY)
    assert len(estimator.set_params(**change).fit(X, NOISY).history_) > QUICK["max_generations"] + 1


def test_a_run_is_not_continued_with_other_targets():
    with pytest.raises(ValueError, match=r"cannot continue 2 target\(s\) with 1"):
        regressor(warm_start=True).fit(X, BOTH).fit(X, NOISY)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer that raises a signal")
@every_estimator
def test_ctrl_c_leaves_the_estimator_wholly_fitted_and_able_to_go_on(kind, data):
    estimator = kind(max_time=600, warm_start=True, n_jobs=1)
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.3)
    start = time.perf_counter()
    with pytest.raises(KeyboardInterrupt):
        estimator.fit(*data)
    signal.signal(signal.SIGALRM, previous)
    assert time.perf_counter() - start < 10
    use = getattr(estimator, "predict", None) or estimator.transform
    assert len(use(200 if kind is SymbolicForecaster else X)) == 200
    assert estimator.set_params(max_generations=1).fit(*data) is estimator
