"""Compares classifiers on a folder of CSV tables, each with a header and with its labels in the last column.

Each seed fits on three quarters of each class and tests on the rest. A table counts with its mean scores over seeds.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from parsimon import SymbolicClassifier, SymbolicTransformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, log_loss
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, StandardScaler


def parsimon(X, y, seconds, seed):
    return SymbolicClassifier(max_time=seconds, n_jobs=1, random_state=seed, progress=False).fit(X, y)


def logistic(X, y, seconds, seed, before=()):
    return make_pipeline(*before, StandardScaler(), LogisticRegression(max_iter=1000)).fit(X, y)


def features(X, y, seconds, seed):
    """Logistic regression, with the transformer's features beside the columns."""
    transformer = SymbolicTransformer(max_time=seconds, n_jobs=1, random_state=seed, progress=False)
    return logistic(X, y, seconds, seed, [make_union(transformer, FunctionTransformer())])


def boosting(X, y, seconds, seed):
    return HistGradientBoostingClassifier(random_state=seed).fit(X, y)


def gplearn(X, y, seconds, seed):
    """On standardised inputs, a generation at a time until the time is up. It takes two classes only."""
    from gplearn.genetic import SymbolicClassifier as Gplearn

    if len(np.unique(y)) > 2:
        return None
    start, scaler = time.perf_counter(), StandardScaler().fit(X)
    classifier = Gplearn(generations=0, warm_start=True, random_state=seed)
    while time.perf_counter() - start < seconds:
        classifier.set_params(generations=classifier.generations + 1).fit(scaler.transform(X), y)
    return make_pipeline(scaler, classifier)


ENGINES = {engine.__name__: engine for engine in [parsimon, logistic, features, boosting, gplearn]}


def scores(engine, table, seconds, seed):
    """The accuracy and the log loss."""
    X, y = table.iloc[:, :-1].to_numpy(float), table.iloc[:, -1].to_numpy()
    X, X_test, y, y_test = train_test_split(X, y, stratify=y, random_state=seed)
    if (classifier := engine(X, y, seconds, seed)) is None:
        return np.nan, np.nan
    return accuracy_score(y_test, classifier.predict(X_test)), log_loss(y_test, classifier.predict_proba(X_test))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=list(ENGINES))
    parser.add_argument("--seconds", type=float, default=5)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    arguments = parser.parse_args()
    tables = {path.stem: pd.read_csv(path) for path in sorted(arguments.folder.glob("*.csv"))}
    if not tables:
        parser.error(f"{arguments.folder} has no CSV file")
    columns = pd.MultiIndex.from_product([["accuracy", "log loss"], arguments.engines])
    results = pd.DataFrame(index=list(tables), columns=columns, dtype=float)
    for key, table in tables.items():
        for name in arguments.engines:
            runs = [scores(ENGINES[name], table, arguments.seconds, seed) for seed in arguments.seeds]
            results.loc[key, (slice(None), name)] = np.mean(runs, axis=0)
    is_binary = [table.iloc[:, -1].nunique() == 2 for table in tables.values()]
    means = pd.DataFrame({"mean": results.mean(skipna=False), "mean, two classes": results[is_binary].mean()}).T
    print(pd.concat([results, means]).round(3).to_string(na_rep=""))


if __name__ == "__main__":
    main()
