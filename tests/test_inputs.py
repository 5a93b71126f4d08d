"""Containers, names, categories, dates and bad values."""

import re
from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from parsimon import Formula, SymbolicRegressor, fit_constants, score
from samples import AWKWARD_NAMES

RNG = np.random.default_rng(0)
X = np.column_stack([RNG.integers(1, 30, (60, 2)), RNG.integers(0, 2, 60)]).astype(float)
Y = X[:, 0] * X[:, 1] + 5 * X[:, 2] + RNG.normal(size=60)
FRAME = pd.DataFrame(X, columns=["a", "b", "c"])


def fitted(X, y, generations=3):
    return SymbolicRegressor(max_generations=generations, population_size=50, random_state=0, n_jobs=1).fit(X, y)


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


CONTAINERS = {
    "float32": X.astype(np.float32),
    "integer": X.astype(np.uint8),
    "big-endian": X.astype(">f8"),
    "fortran": np.asfortranarray(X),
    "strided": np.repeat(X[::-1], 2, axis=1)[::-1, ::2],
    "read-only": read_only(X),
    "lists": X.tolist(),
    "dict": FRAME.to_dict("list"),
    "pandas": FRAME.astype({"a": "int16", "b": "float32", "c": bool}),
    "numbered": pd.DataFrame(X),
    "objects": FRAME.astype(object),
    "nullable": FRAME.astype({"a": "Int64", "b": "Float64", "c": "boolean"}),
    "pandas arrow": FRAME.astype({"a": "int32[pyarrow]", "b": "double[pyarrow]", "c": "bool[pyarrow]"}),
    "polars": pl.from_pandas(FRAME).cast({"a": pl.Decimal(5, 1), "b": pl.Float32, "c": pl.Boolean}),
    "arrow": pa.Table.from_pandas(FRAME),
}


@pytest.fixture(scope="module")
def reference():
    return fitted(X, Y)


@pytest.mark.parametrize("kind", CONTAINERS)
def test_every_container_gives_the_answer_of_float64(kind, reference):
    table, formula = CONTAINERS[kind], Formula.parse("1.5*x0*x1 + x2")
    np.testing.assert_array_equal(fitted(table, Y).predict(table), reference.predict(X))
    assert score(formula, table, Y) == score(formula, X, Y)
    assert formula.fit(table, Y).constants == formula.fit(X, Y).constants
    [quick] = fit_constants(formula, table, Y, "float64")
    assert quick.standard_errors == pytest.approx(formula.fit(X, Y).standard_errors)


@pytest.mark.parametrize(
    "y",
    [
        pd.Series(Y, name="w"),
        pd.DataFrame({"w": Y}),
        pl.Series("w", Y),
        pl.DataFrame({"w": Y}),
        pd.Series(Y, name="w", dtype="Float64"),
    ],
)
def test_y_may_be_a_series_or_a_frame_and_lends_its_name(y, reference):
    assert fitted(X, y).model_.summary().startswith(f"w = {reference.model_}\n")


def test_columns_are_found_by_name():
    regressor = fitted(FRAME, Y)
    np.testing.assert_array_equal(regressor.predict(FRAME[["c", "b", "a"]].assign(extra="?")), regressor.predict(X))
    for model in [regressor, regressor.model_, Formula.parse("x0*x1").fit(FRAME, Y)]:
        with pytest.raises(ValueError, match=r"'b'.*did you mean 'B'"):
            model.predict(FRAME.rename(columns={"b": "B"}))
        with pytest.raises(ValueError, match=r"X has 2 "):
            model.predict(X[:, :2])
    with pytest.raises(ValueError, match="does not say which column"):
        Formula.parse("b - a").predict(X[:, :2])
    assert Formula.parse("b - a", columns=["a", "b"]).predict([[1, 3]]) == [2]
    assert Formula.parse("x0 - x1").predict(pd.DataFrame({1: [1], 0: [3]})) == [2]


def test_awkward_names_stay_apart_in_a_search():
    frame = pd.DataFrame(RNG.uniform(1, 2, (60, len(AWKWARD_NAMES))), columns=AWKWARD_NAMES)
    y = frame["a b"] * frame[7]
    model = fitted(frame, y, 10).model_
    assert set(model.variables) == {"a b", "7"}
    np.testing.assert_allclose(Formula.parse(str(model)).predict(frame.iloc[:, ::-1]), y)
    with pytest.raises(ValueError, match="more than one column named '7'"):
        fitted(frame.assign(**{"7": 1.0}), y)


WOODS = RNG.choice(["ash", "elm", "oak"], 60)


@pytest.mark.parametrize(
    "make",
    [
        pd.DataFrame,
        lambda columns: pd.DataFrame(columns).astype({"wood": "category"}),
        lambda columns: pd.DataFrame(columns).convert_dtypes(dtype_backend="pyarrow"),
        pl.DataFrame,
        lambda columns: pl.DataFrame(columns).cast({"wood": pl.Categorical}),
        dict,
    ],
)
def test_a_category_is_used_and_visible_and_an_unseen_one_is_an_error(make):
    regressor = fitted(make({"wood": WOODS, "a": X[:, 0]}), 2 * X[:, 0] + 7 * (WOODS == "elm"), 10)
    assert set(regressor.model_.variables) == {"a", "wood=elm"}
    for model in [regressor, Formula.parse(str(regressor.model_))]:
        assert model.predict(make({"a": [1.0, 1.0], "wood": ["oak", "elm"]})) == pytest.approx([2, 9])
    for model in [regressor, Formula.from_json(regressor.model_.to_json())]:
        with pytest.raises(ValueError, match=r"'wood' has 'fir' in row 1, a category that was not seen"):
            model.predict(make({"a": [1.0, 1.0], "wood": ["oak", "fir"]}))
        with pytest.raises(ValueError, match=r"'wood' has a missing value \(NaN\) in row 1"):
            model.predict(make({"a": [1.0, 1.0], "wood": ["oak", None]}))


DAYS = [date(2024, 1, 31) + timedelta(day) for day in range(60)]


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"cut": DAYS}),
        pd.DataFrame({"cut": pd.to_datetime(DAYS)}),
        pd.DataFrame({"cut": pd.to_datetime(DAYS, utc=True).tz_convert("America/New_York")}),
        pd.DataFrame({"cut": pd.array(DAYS, "date32[pyarrow]")}),
        pl.DataFrame({"cut": DAYS}),
    ],
)
def test_a_date_is_used_as_elapsed_time(frame):
    regressor = fitted(frame, 3.0 * np.arange(60))
    assert regressor.model_.variables == ("cut [days since 2024-01-31]",)
    assert regressor.predict({"cut": np.array(["2024-02-01T12"], "datetime64[s]")}) == pytest.approx([4.5])
    with pytest.raises(ValueError, match="'cut' must hold dates"):
        regressor.predict({"cut": [1.0]})


def test_a_duration_is_used_in_seconds():
    model = fitted(pl.DataFrame({"wait": [timedelta(minutes=m) for m in range(20)]}), 60.0 * np.arange(20)).model_
    assert str(model) == "`wait [seconds]`"


def test_a_label_is_left_out_with_a_notice(reference):
    frame = FRAME.assign(sample=[f"S{row}" for row in range(60)])
    with pytest.warns(UserWarning, match="'sample' is left out"):
        regressor = fitted(frame, Y)
    np.testing.assert_array_equal(regressor.predict(frame), reference.predict(X))


def test_numbers_with_a_slip_are_not_taken_for_a_label():
    with pytest.raises(ValueError, match=r"column 'd' must hold real numbers.*'1,5'"):
        fitted(FRAME.assign(d=[*map(str, range(59)), "1,5"]), Y)


@pytest.mark.parametrize(("value", "spelt"), [(np.nan, r"a missing value \(NaN\)"), (-np.inf, "infinity")])
def test_a_value_that_is_not_finite_is_named_by_column_and_row(value, spelt, reference):
    spoilt = X.copy()
    spoilt[7, 1] = value
    frame = pd.DataFrame(spoilt, columns=FRAME.columns)
    for table, name in [(spoilt, "x1"), (frame, "b"), (pl.from_pandas(frame), "b"), (frame.astype("Float64"), "b")]:
        for action in [lambda table: fitted(table, Y), reference.predict, Formula.parse("tanh(x1)").predict]:
            with pytest.raises(ValueError, match=f"column '{name}' has {spelt} in row 7"):
                action(table)
    with pytest.raises(ValueError, match=f"y has {spelt} in row 7"):
        fitted(X, spoilt[:, 1])


def test_a_masked_value_is_missing():
    with pytest.raises(ValueError, match="column 'x0' has a missing value"):
        fitted(np.ma.masked_greater(X, 1), Y)


@pytest.mark.parametrize(
    "texts",
    [
        list(map(str, DAYS)),
        [f"{day}T09:00:00+09:00" for day in DAYS],
        [f"2024-{1 + row % 12:02}-01" for row in range(60)],
        [f"2024-{1 + row % 12:02}" for row in range(60)],
    ],
)
def test_iso_text_is_read_as_dates(texts):
    frame, moments = pd.DataFrame({"cut": texts}), pd.to_datetime(texts, utc=True)
    y = 3.0 * (moments - moments.min()).days.to_numpy()
    model = fitted(frame, y).model_
    assert model.variables == (f"cut [days since {moments.min().date()}]",)
    np.testing.assert_allclose([model.predict(frame), model.predict(pd.DataFrame({"cut": moments}))], [y, y])


def test_dates_with_a_slip_are_not_taken_for_a_label_and_declared_ones_stay_categories():
    with pytest.raises(ValueError, match=r"column 'd' must hold dates.*soon"):
        fitted(FRAME.assign(d=[*map(str, DAYS[1:]), "soon"]), Y)
    batches = pd.DataFrame({"d": pd.Categorical(["2024-01-01", "2024-02-01"] * 30)})
    assert fitted(batches, [0.0, 1.0] * 30).model_.variables == ("d=2024-02-01",)


@pytest.mark.parametrize("days", [DAYS, list(map(str, DAYS))])
def test_a_column_of_dates_goes_by_its_own_name_or_the_error_has_the_spelling(days):
    frame, y = pd.DataFrame({"day": days, "wood": WOODS}), np.sin(np.arange(60))
    variable = "day [days since 2024-01-31]"
    line = Formula.parse("a*day + b").fit(frame, y)
    assert line.variables == (variable,)
    np.testing.assert_allclose(line.constants, np.polyfit(np.arange(60), y, 1), rtol=1e-6)

    def start(text):
        return SymbolicRegressor(max_generations=1, population_size=20, initial_formulas=[text]).fit(frame, y)

    assert str(start("sin(day)").model_) == f"sin(`{variable}`)"
    for action, spelling in [
        (lambda: Formula.parse("2*day").predict(frame), variable),
        (lambda: start("`day [days since 2020-01-01]`"), variable),
        (lambda: Formula.parse("a*wood").fit(frame, y), "wood=ash"),
        (lambda: start("wood"), "wood=ash"),
    ]:
        with pytest.raises(ValueError, match=re.escape(f"as `{spelling}`")):
            action()


@pytest.mark.parametrize(
    "declare",
    [
        lambda columns, levels: pd.DataFrame(columns).astype({"wood": pd.CategoricalDtype(levels)}),
        lambda columns, levels: pl.DataFrame(columns).cast({"wood": pl.Enum(levels)}),
    ],
)
def test_a_declared_level_is_known_even_if_no_fitted_row_has_it(declare):
    frame = declare({"wood": ["fir", *WOODS[1:].tolist()], "a": X[:, 0]}, ["oak", "fir", "elm", "ash"])
    y = 2 * X[:, 0] + 7 * (np.asarray(frame["wood"]) == "elm")
    regressor = fitted(frame[1:], y[1:], 10)
    for model in [regressor, Formula.from_json(regressor.model_.to_json())]:
        np.testing.assert_allclose(model.predict(frame), y)
        with pytest.raises(ValueError, match="'yew' in row 0, a category that was not seen"):
            model.predict(declare({"wood": ["yew"], "a": [1.0]}, ["yew"]))
