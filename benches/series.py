"""Compares one-step forecasts on a folder of CSV series, each with a header and with its values in the last column.

Each series is split in time order, at several points. The figures are root mean squared test errors as a share of a
baseline's: that of the last value, and that of the linear autoregression whose order has the least AIC.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from parsimon import SymbolicForecaster
from statsmodels.tsa.ar_model import ar_select_order


def measure(series, share, seconds, seed):
    split = int(share * len(series))
    past, future = series[:split], series[split:]
    forecaster = SymbolicForecaster(max_time=seconds, n_jobs=1, random_state=seed, progress=False).fit(past)
    windows = sliding_window_view(series[split - forecaster.window_ : -1], forecaster.window_)
    linear = ar_select_order(past, min(25, split // 4), ic="aic").model.fit().apply(series).fittedvalues[-len(future) :]
    formula, last, linear = (
        np.sqrt(np.mean((forecasts - future) ** 2))
        for forecasts in (forecaster.model_.predict(windows), series[split - 1 : -1], linear)
    )
    return {"last value": formula / last, "autoregression": formula / linear, "nodes": forecaster.model_.length}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seconds", type=float, help="by default, the forecaster's own budget")
    parser.add_argument("--splits", type=float, nargs="+", default=[0.6, 0.7, 0.8])
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    arguments = parser.parse_args()
    if not (paths := sorted(arguments.folder.glob("*.csv"))):
        parser.error(f"{arguments.folder} has no CSV file")
    runs = [
        {"series": path.stem} | measure(pd.read_csv(path).iloc[:, -1].to_numpy(float), share, arguments.seconds, seed)
        for path in paths
        for share in arguments.splits
        for seed in arguments.seeds
    ]
    print(pd.DataFrame(runs).groupby("series").agg(["median", "max"]).round(3).to_string())


if __name__ == "__main__":
    main()
