"""The features that the transformer makes."""

import numpy as np
import pandas as pd
import pytest
from parsimon import Formula, SymbolicTransformer, datasets
from parsimon._estimators.terms import features as merged_terms
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline

RNG = np.random.default_rng(0)
X, X_TEST = RNG.uniform(-2, 2, (2, 300, 4))


def transformer(**settings):
    return SymbolicTransformer(**{"max_generations": 15, "random_state": 0, "n_jobs": 1} | settings)


def test_the_features_are_the_terms_of_the_law_with_the_strongest_first():
    frame = pd.DataFrame(X, columns=["a", "b", "θ [rad]", "d"], index=range(300, 600))
    fitted = transformer().set_output(transform="pandas").fit(frame, X[:, 0] * X[:, 1] - 5 * np.sin(X[:, 2]) + 3)
    features = fitted.transform(frame.iloc[:, ::-1])
    assert list(features.columns) == ["-5*sin(`θ [rad]`)", "a*b"]
    assert features.index.equals(frame.index)
    np.testing.assert_allclose(features, np.column_stack([-5 * np.sin(X[:, 2]), X[:, 0] * X[:, 1]]))


def test_the_columns_of_an_array_can_be_named():
    fitted = transformer().fit(X, X[:, 0] * X[:, 3])
    assert list(fitted.get_feature_names_out()) == ["x0*x3"]
    assert list(fitted.get_feature_names_out(["a", "b", "c", "d"])) == ["a*d"]
    with pytest.raises(ValueError, match="length equal to 4"):
        fitted.get_feature_names_out(["a"])


@pytest.mark.parametrize(("seed", "most", "limit"), [(0, 10, 0.8), (1, 2, 0.8), (2, 10, 0.1), (3, 1, 1)])
def test_the_features_are_few_and_little_correlated_and_add_up_to_the_formula(seed, most, limit):
    inputs, y = datasets.friedman2(rows=300, random_state=seed)
    fitted = transformer(n_components=most, max_correlation=limit, random_state=seed).fit(inputs, y)
    features = fitted.transform(inputs)
    assert features.shape[1] <= most
    assert np.abs(np.triu(np.atleast_2d(np.corrcoef(features.T)), 1)).max() <= limit
    assert np.ptp(features.sum(axis=1) - fitted.model_.predict(inputs)) < 1e-9
    for name, column in zip(fitted.get_feature_names_out(), features.T, strict=True):
        np.testing.assert_array_equal(Formula.parse(name).predict(inputs), column)


@pytest.mark.parametrize(
    ("linear", "target"),
    [
        (LinearRegression(), lambda X: X[:, 0] * X[:, 1] + np.cos(2 * X[:, 2]) + RNG.normal(0, 0.2, len(X))),
        (LinearRegression(), lambda X: np.column_stack([X[:, 0] * X[:, 1], X[:, 0] * X[:, 1] + X[:, 2] ** 2])),
        (LogisticRegression(), lambda X: np.where(X[:, 0] * X[:, 1] > 0, "like", "unlike")),
        (LogisticRegression(max_iter=1000), lambda X: np.where(X[:, 2] ** 2 > 2, 1, 2 * (X[:, 0] * X[:, 1] > 0))),
    ],
)
def test_the_features_help_a_linear_model(linear, target):
    y, y_test = target(X), target(X_TEST)
    assert linear.fit(X, y).score(X_TEST, y_test) < 0.65
    pipeline = make_pipeline(transformer(), linear).fit(X, y)
    assert pipeline.score(X_TEST, y_test) > 0.85
    assert np.abs(np.triu(np.atleast_2d(np.corrcoef(pipeline[0].transform(X).T)), 1)).max() <= 0.8


def test_a_few_whole_numbers_are_classes_unless_said_otherwise():
    y = np.digitize(X[:, 0] + RNG.normal(size=300), [-1, 1])
    assert transformer(max_generations=1).fit(X, y).loss_ == ["logistic"] * 3
    assert transformer(max_generations=1, target="numbers").fit(X, y).loss_ == "squared"


def test_where_a_feature_is_undefined_its_median_stands_in():
    fitted = transformer().fit(np.exp(X), X[:, 0])
    with pytest.warns(RuntimeWarning, match=r"log\(x0\) is not finite on 1 row"):
        assert fitted.transform([[1, 1, 1, 1], [-1, 1, 1, 1]])[:, 0] == pytest.approx([0, np.median(X[:, 0])])


@pytest.mark.parametrize("settings", [{"n_components": 0}, {"max_correlation": 2}, {"target": "labels"}])
def test_a_bad_setting_is_named(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        transformer(**settings).fit(X, X[:, 0])


def test_text_labels_are_classes_under_the_logistic_loss():
    y = np.where(X[:, 0] * X[:, 1] > 0.3, "high", "low")
    assert transformer(loss="logistic").fit(X, y).features_ == transformer().fit(X, y).features_


def test_the_terms_of_many_formulas_are_merged_by_their_true_correlations():
    rng = np.random.default_rng(1)
    terms = ["x0", "x1", "x2", "x3", "sin(x0)", "x1**3", "x0*x2", "exp(x3)", "x2**2", "cos(x2)"]
    texts = [" + ".join(f"{rng.normal():.2f}*{term}" for term in rng.permutation(terms)[:6]) for _ in range(40)]
    made = merged_terms(list(map(Formula.parse, texts)), X, None, 8, 0.6)
    correlations = np.corrcoef([feature.predict(X) for feature in made])
    assert 2 < len(made) <= 8
    assert np.abs(np.tril(correlations, -1)).max() <= 0.6


@pytest.mark.parametrize("presses", [1, 2])
def test_ctrl_c_while_the_features_are_made_leaves_them_in_step_with_the_model(monkeypatch, presses):
    fitted, left = transformer().fit(X, X[:, 0] * X[:, 1]), list(range(presses))

    def interrupted(*arguments):
        if left:
            raise KeyboardInterrupt(left.pop())
        return merged_terms(*arguments)

    monkeypatch.setattr("parsimon.transformer.features", interrupted)
    with pytest.raises(KeyboardInterrupt):
        fitted.fit(X[:, :3], X[:, 1] * X[:, 2])
    expected = ("x1*x2", 3) if presses == 1 else ("x0*x1", 4)
    assert (str(fitted.model_), fitted.n_features_in_) == expected
    assert fitted.features_ == [fitted.model_]
