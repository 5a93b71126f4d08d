"""Fits the diabetes table of Efron et al. (2004), which scikit-learn installs, and prints the front."""

from sklearn.datasets import load_diabetes

from parsimon import SymbolicRegressor

table = load_diabetes(scaled=False)
regressor = SymbolicRegressor(max_length=25, random_state=0).fit(table.data, table.target)
print(", ".join(f"x{column} = {name}" for column, name in enumerate(table.feature_names)))
print(regressor.front_)
