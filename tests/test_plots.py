"""What each plot draws."""

import io

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from parsimon import Formula, History, SymbolicForecaster, SymbolicRegressor, plot

RNG = np.random.default_rng(0)
X = {"$a^$": RNG.uniform(1, 2, 50), "b": RNG.uniform(1, 2, 50), "wood": RNG.choice(["ash", "elm", "oak"], 50)}
Y = 3 * X["$a^$"] * X["b"] + (X["wood"] == "oak") + RNG.normal(0, 0.1, 50)
FORMULA = Formula.parse("1.0*`$a^$`*b + 1.0*`wood=oak`").fit(X, Y)


@pytest.fixture
def ax():
    """Is rendered after the test, which is when bad text or scales would fail."""
    figure = Figure()
    yield figure.add_subplot()
    figure.savefig(io.BytesIO(), format="svg")


def test_the_front_has_its_losses_and_rings_the_choice(ax):
    front = SymbolicRegressor(max_generations=2, random_state=0).fit(X, Y).front_
    assert plot.front(front, X, 2 * Y, ax=ax) is ax
    fitted, held_out, chosen = ax.lines
    np.testing.assert_array_equal(fitted.get_data(), [front.complexities, front.losses])
    np.testing.assert_array_equal(held_out.get_ydata(), front.losses_on(X, 2 * Y))
    assert list(chosen.get_ydata()) == [front.losses[front.chosen]]


def test_an_error_of_zero_stays_in_view(ax):
    plot.history(History({"best_error": [1, 1e-9, 0], "restarts": [0, 0, 1]}), ax=ax)
    assert ax.get_ylim()[0] <= 0
    assert [list(line.get_xdata()) for line in ax.lines] == [[0, 1, 2], [2, 2]]


def test_predictions_and_residuals_have_a_point_a_row(ax):
    predicted = FORMULA.predict(X)
    np.testing.assert_array_equal(plot.predictions(FORMULA, X, Y, ax=ax).collections[0].get_offsets().T, [Y, predicted])
    points = plot.residuals(FORMULA, X, Y, ax=ax).collections[1].get_offsets()
    np.testing.assert_array_equal(points.T, [predicted, Y - predicted])


def test_an_effect_holds_the_rest_at_their_medians_inside_its_band(ax):
    grid, curve = plot.effect(FORMULA, "$a^$", X, ax=ax).lines[0].get_data()
    along = {"$a^$": grid, "b": np.full(len(grid), np.median(X["b"])), "wood": ["ash"] * len(grid)}
    np.testing.assert_allclose(curve, FORMULA.predict(along))
    band, (low, high) = ax.collections[0].get_paths()[0].vertices[:, 1], FORMULA.confidence_interval(along)
    assert (band.min(), band.max()) == pytest.approx((low.min(), high.max()))


def test_the_effect_of_a_category_is_a_step(ax):
    assert np.diff(plot.effect(FORMULA, "wood=oak", X, Y, ax=ax).lines[0].get_ydata()) == pytest.approx(
        FORMULA.constants[1]
    )


def test_a_forecast_is_drawn_along_what_followed_with_its_rivals_errors(ax):
    forecaster = SymbolicForecaster(window=2, max_generations=1, random_state=0).fit(Y[:40])
    observed, forecasts, *_ = plot.forecast(forecaster, Y[40:], times=range(40, 50), ax=ax).lines
    np.testing.assert_array_equal(observed.get_data(), [range(40, 50), Y[40:]])
    np.testing.assert_array_equal(forecasts.get_ydata(), forecaster.predict_along(Y[40:]))
    last_value = f"last value, error {np.sqrt(np.mean(np.diff(Y[39:]) ** 2)):.3g}"
    assert last_value in [text.get_text() for text in ax.get_legend().texts]


def test_the_tree_keeps_its_operands_in_order(ax):
    places = {text.get_text(): text.get_position() for text in plot.tree(Formula.parse("sin(`$a^$`)/2"), ax=ax).texts}
    assert places["$a^$"][0] < places["÷"][0] < places["2"][0]
    assert [places[label][1] for label in ["÷", "sin", "2", "$a^$"]] == [0, -1, -1, -2]


def test_without_axes_a_plot_makes_its_own_figure():
    ax = plot.predictions(FORMULA, X, Y)
    assert ax.figure is pyplot.gcf()
    pyplot.close(ax.figure)


def test_log_odds_are_drawn_as_probabilities():
    rng = np.random.default_rng(0)
    X = rng.uniform(-2, 2, (4000, 1))
    y = rng.random(4000) < 1 / (1 + np.exp(-2 * X[:, 0]))
    odds = Formula.parse("a*x0").fit(X, y, loss="logistic")
    observed, predicted = np.array(plot.predictions(odds, X, y).collections[0].get_offsets()).T
    assert observed == pytest.approx(predicted, abs=0.07)
    ax = plot.effect(odds, "x0", X, y)
    assert ax.get_ylabel() == "probability of y"
    assert ax.lines[0].get_ydata()[[0, -1]] == pytest.approx([0.018, 0.982], abs=0.01)
    with pytest.raises(ValueError, match="y == label"):
        plot.residuals(odds, X, y + 1)


def test_the_effect_of_a_column_of_categories_has_a_step_for_each(ax):
    formula = Formula.parse("1.0*b + 1.0*`wood=oak` + 1.0*`wood=elm`").fit(X, Y)
    plot.effect(formula, "wood", X, Y, ax=ax)
    woods = [label.get_text() for label in ax.get_xticklabels()]
    assert woods == ["ash", "elm", "oak"]
    steps = formula.predict({"b": np.full(3, np.median(X["b"])), "wood": woods})
    np.testing.assert_allclose(ax.lines[0].get_ydata(), steps)
    codes = np.searchsorted(woods, X["wood"])
    np.testing.assert_allclose(ax.collections[0].get_offsets().T, [codes, steps[codes] + Y - formula.predict(X)])


def test_the_effect_of_a_column_of_dates_is_along_its_elapsed_time(ax):
    table = {"day": np.datetime64("2024-01-01") + np.arange(50)}
    plot.effect(Formula.parse("a*day").fit(table, 2 * np.arange(50)), "day", table, ax=ax)
    assert ax.get_xlabel() == "day [days since 2024-01-01]"
    np.testing.assert_allclose(ax.lines[0].get_xydata()[-1], [49, 98])
