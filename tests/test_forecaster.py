"""Windows, forecasts and baselines."""

import numpy as np
import pandas as pd
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from parsimon import SymbolicForecaster
from parsimon._forecasting.timeline import Timeline
from statsmodels.datasets import sunspots
from statsmodels.tsa.ar_model import AutoReg, ar_select_order

RNG = np.random.default_rng(0)


def fit(series, X=None, **settings):
    return SymbolicForecaster(**{"max_generations": 8, "random_state": 0, "n_jobs": 1} | settings).fit(series, X)


def iterate(rule, start, count):
    values = list(start)
    while len(values) < count:
        values.append(rule(values))
    return np.array(values)


def rms(errors):
    return np.sqrt(np.mean(errors**2))


def test_a_chaotic_map_is_named_with_its_window_and_continued():
    series = iterate(lambda past: 1 - 1.4 * past[-1] ** 2 + 0.3 * past[-2], [0.1, 0.2], 110)
    forecaster = fit(series[:100], window=[1, 2, 5], max_generations=20)
    assert (forecaster.window_, set(forecaster.model_.variables)) == (2, {"lag1", "lag2"})
    assert forecaster.window_errors_[1] > 0.01 > forecaster.window_errors_[2]
    np.testing.assert_allclose(forecaster.predict(10), series[100:], atol=1e-6)


def test_the_sunspots_are_forecast_better_than_by_the_baselines():
    series = sunspots.load_pandas().data["SUNACTIVITY"].to_numpy()
    forecaster = fit(series[:240], max_generations=None)
    errors, window = forecaster.compare(series[240:]), forecaster.window_
    by_hand = forecaster.model_.predict(sliding_window_view(series[240 - window : -1], window))
    np.testing.assert_array_equal(forecaster.predict_along(series[240:]), by_hand)
    assert forecaster.predict(1) == by_hand[0]
    assert errors["formula"] == pytest.approx(rms(by_hand - series[240:]))
    assert errors["formula"] < rms(AutoReg(series[:240], 9).fit().apply(series).resid[-69:])
    assert forecaster.model_.length <= 30


def test_the_baselines_are_the_last_value_and_least_squares():
    series = iterate(lambda past: 0.9 * past[-1] - 0.5 * past[-3] + RNG.normal(5), [0, 0, 0], 150)
    forecaster = fit(series[:100], window=6, restarts=1)
    for errors, start, stop in [(forecaster.errors_, 80, 100), (forecaster.compare(series[100:]), 100, 150)]:
        order = max(ar_select_order(series[:start], 6, ic="aic").ar_lags)
        residuals = AutoReg(series[:start], order).fit().apply(series[:stop]).resid[start - stop :]
        assert errors["linear autoregression"] == pytest.approx(rms(residuals))
        assert errors["last value"] == pytest.approx(rms(np.diff(series[start - 1 : stop])))
    residuals = forecaster.model_.predict(sliding_window_view(series[:99], 6)) - series[6:100]
    assert forecaster.model_.loss == pytest.approx(np.mean(residuals**2))


def test_a_season_and_a_trend_carry_on_beyond_the_values_seen():
    months = np.arange(180)
    series = (100 + 3 * months) * (1 + 0.2 * np.tile(RNG.normal(size=12), 15)) + RNG.normal(0, 3, 180)
    forecaster = fit(series[:96], max_generations=4)
    errors = forecaster.compare(series[96:])
    assert forecaster.window_ >= 13
    assert errors["formula"] < errors["last value"] / 4
    np.testing.assert_allclose(forecaster.predict(24), series[96:120], rtol=0.15)


def test_other_series_are_read_now_and_in_the_past():
    others = pd.DataFrame({"rain": RNG.uniform(0, 1, 90), "day": RNG.choice(["off", "work"], 90)})
    rain, is_work = others["rain"].to_numpy(), others["day"].to_numpy() == "work"
    series = iterate(lambda past: past[-1] / 2 + 3 * rain[len(past) - 2] + is_work[len(past)], [0, 0], 90)
    forecaster = fit(series[:80], others[:80], window=[1, 2])
    assert set(forecaster.model_.variables) == {"lag1", "rain_lag2", "day=work_lag0"}
    np.testing.assert_allclose(forecaster.predict(10, others[80:].iloc[:, ::-1]), series[80:])
    np.testing.assert_allclose(forecaster.predict_along(series[80:], others[80:]), series[80:])
    with pytest.raises(ValueError, match="reads 'day=work_lag0', so it needs X"):
        forecaster.predict(1)
    with pytest.raises(ValueError, match=r"X has 10 row\(s\), and needs one for each of the 3"):
        forecaster.predict(3, others[80:])


def test_a_series_that_leads_needs_no_future_values_within_its_lead():
    leader = pd.Series(RNG.normal(size=60), name="orders")
    forecaster = fit(np.roll(leader, 2), leader, window=2)
    np.testing.assert_allclose(forecaster.predict(2), leader[-2:])
    with pytest.raises(ValueError, match="reads 'orders_lag2'"):
        forecaster.predict(3)


@pytest.mark.parametrize(
    ("text", "rule", "start"),
    [("1.5*lag1", lambda last: 1.5 * last, 1), ("sqrt(lag1 - 1)*2 - 0.1", lambda last: np.sqrt(last - 1) * 2 - 0.1, 9)],
)
def test_a_forecast_that_runs_away_or_is_undefined_stays_finite(text, rule, start):
    series = iterate(lambda past: rule(past[-1]), [start], 10)
    forecaster = fit(series, window=1, initial_formulas=[text])
    with pytest.warns(RuntimeWarning, match="undefined or runs away"):
        forecasts = forecaster.predict(2000)
    assert forecasts[0] == pytest.approx(rule(series[-1]))
    assert np.abs(forecasts).max() < 1000 * series.max()


@pytest.mark.parametrize(
    "settings",
    [
        {"max_length": 3},
        {"bounds": (-9, 9), "monotonic": {"lag2": -1}},
        {"template": "f(lag1) + g(lag2)"},
        {"initial_formulas": ["lag9"]},
        {"operators": ["add", "bump(x) = exp(-x**2)"], "window": 2},
    ],
)
def test_the_conclusion_keeps_what_the_searches_found_under_other_settings(settings):
    rng = np.random.default_rng(0)
    series = iterate(lambda past: 0.9 * past[-1] + 2 * np.exp(-(past[-2] ** 2)) + rng.normal(), [0, 0], 120)
    forecaster = fit(series, max_generations=3, **settings)
    assert "lag1" in forecaster.model_.variables
    assert forecaster.model_.length <= forecaster.max_length


def test_a_long_series_is_searched_on_a_sample_and_forecast_throughout():
    series = np.sin(np.arange(200_000) / 5)
    forecaster = fit(series[:100_000], window=2, max_generations=2)
    assert forecaster.front_.rows < 20_000
    np.testing.assert_allclose(forecaster.predict_along(series[100_000:]), series[100_000:], atol=1e-8)


@pytest.mark.parametrize(
    ("series", "settings", "cause"),
    [
        ([1, 2, 3], {}, "too short"),
        (range(20), {"window": 15}, "a window of 15 needs 17"),
        (range(20), {"window": [2, 0]}, "window must be a whole number"),
        (range(20), {"restarts": 0}, "restarts"),
        ([1, 2, np.nan, 4, 5, 6], {}, "series has a missing value .* row 2"),
        (np.ones((20, 2)), {}, "one number a row"),
    ],
)
def test_a_bad_series_or_setting_is_named(series, settings, cause):
    with pytest.raises(ValueError, match=cause):
        fit(series, **settings)


@pytest.mark.parametrize(
    ("settings", "shortest"),
    [
        ({"monotonic": {"flag2020_lag0": 1}}, 1),
        ({"costs": {"flag2020_lag3": 2}}, 4),
        ({"template": "f(`flag2020_lag0`) + g(lag2)"}, 2),
        ({"initial_formulas": ["flag2020_lag1 + lag5"]}, 8),
    ],
)
def test_only_the_lags_that_settings_name_rule_out_windows(settings, shortest):
    series, flags = RNG.normal(size=(2, 40))
    forecaster = fit(series, {"flag2020": flags}, max_generations=1, population_size=10, restarts=1, **settings)
    assert min(forecaster.window_errors_) == shortest


def dated(index):
    return pd.Series(np.sin(np.arange(len(index))), index)


def quick_fit(series, X=None):
    return fit(series, X, window=2, max_generations=1, population_size=10, restarts=1)


MONTHS = pd.date_range("2000", periods=60, freq="MS")
HOURS = pd.date_range("2021-03-01", "2021-11-30", freq="h", tz="Europe/Berlin")
CALENDARS = {
    **{step: pd.date_range("2000", periods=60, freq=step) for step in ["ME", "BME", "SMS", "QS", "YE", "W", "B", "ms"]},
    "periods": pd.period_range("1500", periods=60, freq="Y"),
    "dates": pd.Index(MONTHS.date),
    "trading days": pd.bdate_range("2021-03-01", periods=90).drop(["2021-04-02", "2021-04-05", "2021-05-31"]),
    "business hours": pd.date_range("2021-03-01 09:00", periods=200, freq="bh", tz="Australia/Sydney"),
    "days in a zone": HOURS[HOURS.hour == 0],
    "hours in a zone": HOURS,
    "local hours": HOURS.tz_localize(None),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("index", CALENDARS.values(), ids=CALENDARS)
def test_calendar_steps_are_even_and_may_be_continued_from_anywhere(index):
    series = dated(index)
    for split in range(20, 45):
        Timeline.checked(series.iloc[split:], "continuation", Timeline.checked(series.iloc[:split], "series"))
    assert quick_fit(series.iloc[:-9]).compare(series.iloc[-9:]).keys() >= {"formula"}
    with pytest.raises(ValueError, match=r"dates of series must rise.*sort_index"):
        quick_fit(series.iloc[::-1])


@pytest.mark.parametrize(
    ("index", "cause"),
    [
        (MONTHS[40:], "does not follow .* 2003-05-01 comes after 2001-08-01"),
        (MONTHS[19:], "does not follow .* 2001-08-01 comes after 2001-08-01"),
        (MONTHS[[20, 21, 21]], "must rise"),
        (pd.date_range("2001-09", periods=9), "shorter steps"),
        (pd.DatetimeIndex(["2001-09", None]), "no date in row 1"),
    ],
)
def test_a_continuation_must_follow(index, cause):
    forecaster = quick_fit(dated(MONTHS[:20]), dated(MONTHS[:20]) ** 2)
    with pytest.raises(ValueError, match=cause):
        forecaster.compare(dated(index), np.zeros(len(index)))
    with pytest.raises(ValueError, match=cause):
        forecaster.predict(len(index), dated(index))


def test_gaps_get_a_warning_that_names_the_first():
    with pytest.warns(UserWarning, match=r"2 gap\(s\), the first where 2000-07-01 comes after 2000-05-01") as caught:
        forecaster = quick_fit(dated(MONTHS[:30].delete([5, 9, 10])))
    assert caught[0].filename == __file__
    with pytest.warns(UserWarning, match="2002-08-01 comes after 2002-06-01"):
        forecaster.compare(dated(MONTHS[31:]))
    for name, missing in ("B", range(10, 20)), ("days in a zone", [8]), ("local hours", [30]):
        with pytest.warns(UserWarning, match="1 gap"):
            quick_fit(dated(CALENDARS[name][:60].delete(missing)))


@pytest.mark.parametrize("dtype", ["timestamp[ns][pyarrow]", "timestamp[ns, tz=America/New_York][pyarrow]"])
def test_dates_may_be_arrows_and_a_continuation_may_have_lost_its_zone(dtype):
    hours = pd.date_range("2020-01-01", periods=60, freq="h", tz="America/New_York" if "tz" in dtype else None)
    values = np.sin(np.arange(60.0))
    series = pd.Series(values[:50], hours[:50].astype(dtype))
    forecaster = SymbolicForecaster(window=2, max_generations=3, random_state=0).fit(series)
    assert forecaster.compare(pd.Series(values[50:], hours[50:].tz_localize(None)))["formula"] < 0.01
