"""Checks on the plain arguments that several functions share."""

from numbers import Integral
from typing import Any

import numpy as np


def whole_number(value: Any, name: str, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) < 2**63:
        raise ValueError(f"{name} must be a whole number from {least} up, not {value!r}")
    return int(value)


def is_single(dtype: Any) -> bool:
    """Whether `dtype` asks for float32 rather than float64."""
    if dtype not in ("float32", "float64", np.float32, np.float64):
        raise ValueError(f'dtype must be "float32" or "float64", not {dtype!r}')
    return bool(np.dtype(dtype) == np.float32)


def draw_seed(random_state: Any) -> int:
    """From a seed, a `RandomState`, or for None from NumPy's global stream, as in scikit-learn."""
    if isinstance(random_state, int | np.integer):
        random_state = np.random.RandomState(random_state)
    if random_state is not None and not isinstance(random_state, np.random.RandomState):
        raise ValueError(f"random_state must be None, a whole number or a RandomState, not {random_state!r}")
    return int((random_state or np.random).randint(2**63, dtype=np.int64))
