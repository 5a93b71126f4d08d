"""Checks on the plain arguments that several functions share."""

from numbers import Integral
from typing import Any

import numpy as np

from parsimon import _core


def whole_number(value: Any, name: str, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) < 2**63:
        raise ValueError(f"{name} must be a whole number from {least} up, not {value!r}")
    return int(value)


def thread_count(n_jobs: int | None) -> int:
    """As in scikit-learn, -1 is every core and -2 all but one. None is every core too."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0 or n_jobs > 1024):
        raise ValueError(f"n_jobs must be None, a number of threads up to 1024, or negative, not {n_jobs!r}")
    if n_jobs is not None and n_jobs > 0:
        return int(n_jobs)
    return max(1, _core.cores() + 1 + int(n_jobs or -1))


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
