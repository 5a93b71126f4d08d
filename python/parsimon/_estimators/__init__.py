"""The parts of the estimators for tables. Only `base` and `classes` import scikit-learn."""
