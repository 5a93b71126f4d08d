"""Forecasts the yearly sunspot number, beside the baselines and a small neural network, and draws the formula.

    python examples/sunspots.py [FIGURE.png]

It needs matplotlib, and statsmodels for the data.
"""

import sys

import numpy as np
from matplotlib import pyplot
from numpy.lib.stride_tricks import sliding_window_view
from parsimon import SymbolicForecaster, plot
from sklearn.neural_network import MLPRegressor
from statsmodels.datasets import sunspots

FIRST_TEST_YEAR = 1940


def neural_network(past, future, windows, seeds=range(3)):
    """One-step forecasts by one hidden layer. Its window and its start are chosen on the last fifth of the past."""
    scaled = (np.concatenate([past, future]) - past.mean()) / past.std()
    held, best = len(past) // 5, (np.inf, None)
    for window in windows:
        rows = sliding_window_view(scaled, window + 1)
        X, y, split = rows[:, :-1], rows[:, -1], len(past) - window
        for seed in seeds:
            network = MLPRegressor(hidden_layer_sizes=[4], alpha=1, solver="lbfgs", max_iter=2000, random_state=seed)
            network.fit(X[: split - held], y[: split - held])
            error = np.mean((network.predict(X[split - held : split]) - y[split - held : split]) ** 2)
            if error < best[0]:
                best = error, network.fit(X[:split], y[:split]).predict(X[split:])
    return best[1] * past.std() + past.mean()


def main():
    table = sunspots.load_pandas().data.set_axis(["year", "sunspots"], axis="columns")
    is_test = table["year"] >= FIRST_TEST_YEAR
    past, future, years = table["sunspots"][~is_test], table["sunspots"][is_test], table["year"][is_test]

    forecaster = SymbolicForecaster(random_state=0).fit(past)
    network = neural_network(past, future, forecaster.window_errors_)
    errors = forecaster.compare(future) | {"neural network": np.sqrt(np.mean((network - future) ** 2))}
    print(f"sunspots = {forecaster.model_}\n\nRoot mean squared error, one year ahead, from {FIRST_TEST_YEAR} on")
    for name, error in errors.items():
        print(f"{name:22}{error:6.1f}")

    figure, (above, below) = pyplot.subplots(2, figsize=(9, 7), layout="constrained")
    label = f"neural network, error {errors['neural network']:.3g}"
    above.plot(years, network, color="#d95f18", linewidth=1, label=label)
    plot.forecast(forecaster, future, times=years, ax=above)
    plot.tree(forecaster.model_, ax=below)
    if len(sys.argv) > 1:
        figure.savefig(sys.argv[1], dpi=100)
    else:
        pyplot.show()


if __name__ == "__main__":
    main()
