"""The quick way through the commonest long file: a line of names, and nothing but numbers below it."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np


class Block:
    """Full rows of finite numbers. Their text is cut into cells only if someone asks for it."""

    def __init__(self, lines: list[str], delimiter: str) -> None:
        """Raises ValueError if the lines are anything else."""
        self._lines, self._delimiter = lines, delimiter
        self.numbers = np.loadtxt(lines, delimiter=delimiter, comments=None, ndmin=2)
        if len(self.numbers) < len(lines) or not np.isfinite(self.numbers).all():
            raise ValueError("some rows or values are missing")

    def columns(self) -> list[Sequence[Any]]:
        return [PlainColumn(self, place) for place in range(self.numbers.shape[1])]

    @cached_property
    def cells(self) -> list[str]:
        """Row after row."""
        return self._delimiter.join(self._lines).replace(" ", "").replace("\r", "").split(self._delimiter)


class PlainColumn(Sequence[str]):
    def __init__(self, block: Block, place: int) -> None:
        self._block, self._place = block, place
        self.numbers = block.numbers[:, place]

    @cached_property
    def _cells(self) -> list[str]:
        return self._block.cells[self._place :: self._block.numbers.shape[1]]

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, index: Any) -> Any:
        return self._cells[index]

    def __iter__(self) -> Iterator[str]:
        return iter(self._cells)
