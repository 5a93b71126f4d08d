"""The estimators among scikit-learn's checks and tools."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from parsimon import SymbolicClassifier, SymbolicForecaster, SymbolicRegressor, SymbolicTransformer
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

QUICK = {"max_generations": 2, "population_size": 20, "n_jobs": 1}
ESTIMATORS = [SymbolicRegressor, SymbolicClassifier, SymbolicTransformer]
EXPECTED_FAILURES = {
    "check_sample_weight_equivalence_on_dense_data": (
        "As in scikit-learn's forests, a random search takes another course on repeated rows than on weighted ones."
    )
}

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame({"a": RNG.uniform(-2, 2, 200), "b": RNG.uniform(-2, 2, 200), "c": RNG.uniform(1, 2, 200)})
Y = FRAME["a"] * FRAME["b"]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@parametrize_with_checks([kind(**QUICK) for kind in ESTIMATORS], expected_failed_checks=lambda _: EXPECTED_FAILURES)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("kind", "y"), [(SymbolicRegressor, Y), (SymbolicClassifier, np.where(Y > 0, "up", "down"))])
def test_a_grid_search_over_a_pipeline_keeps_the_names_of_a_data_frame(kind, y):
    scaler = make_column_transformer((MinMaxScaler(), ["c"]), remainder="passthrough", verbose_feature_names_out=False)
    steps = [("scale", scaler.set_output(transform="pandas")), ("model", kind(max_generations=5, random_state=0))]
    grid = GridSearchCV(Pipeline(steps), {"model__max_length": [1, 9]}, cv=2).fit(FRAME, y)
    assert grid.best_params_ == {"model__max_length": 9}
    assert grid.best_score_ > 0.9
    assert set(grid.best_estimator_[-1].model_.variables) == {"a", "b"}


def test_a_grid_search_tunes_the_transformer():
    steps = [("features", SymbolicTransformer(max_generations=5, random_state=0)), ("model", LinearRegression())]
    grid = GridSearchCV(Pipeline(steps), {"features__max_length": [1, 9]}, cv=2).fit(FRAME, Y)
    assert list(grid.best_estimator_[:-1].get_feature_names_out()) == ["a*b"]


@pytest.mark.parametrize("kind", [*ESTIMATORS, SymbolicForecaster])
def test_every_parameter_is_cloned_and_documented(kind):
    original = kind(max_length=11, monotonic={"a": 1})
    assert clone(original).get_params() == original.get_params()
    documented = {name for line in kind.__doc__.splitlines() for name in line.partition(" : ")[0].split(", ")}
    assert set(original.get_params()) <= documented


def test_scikit_learn_is_loaded_only_with_an_estimator():
    script = "import sys, parsimon, parsimon._estimators.searcher; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
