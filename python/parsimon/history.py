"""What a run measured, generation by generation."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


class History:
    """A table with one row a generation. `history["name"]` is a column, and `history[i]` a row."""

    def __init__(self, columns: Mapping[str, ArrayLike]) -> None:
        self._columns = {name: np.asarray(values) for name, values in columns.items()}

    def keys(self) -> list[str]:
        """The names of the columns, so that `pandas.DataFrame(dict(history))` works."""
        return list(self._columns)

    def __getitem__(self, key: str | int) -> Any:
        if not isinstance(key, str):
            return {name: values[key].item() for name, values in self._columns.items()}
        if key not in self._columns:
            raise KeyError(f"the history has no column {key!r}; it has {', '.join(self._columns)}")
        return self._columns[key]

    def __contains__(self, name: object) -> bool:
        return name in self._columns

    def __len__(self) -> int:
        return len(next(iter(self._columns.values()), ()))

    def __repr__(self) -> str:
        return f"<History of {len(self)} generations: {', '.join(self._columns)}>"
