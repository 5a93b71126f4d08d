"""What a formula knows about the table that it reads, and how it finds its variables in another."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from parsimon._data.features import Feature, as_categories
from parsimon._data.frame import Frame

NUMBERED = re.compile(r"x(0|[1-9][0-9]{0,6})")


@dataclass(frozen=True)
class Schema:
    names: tuple[str, ...] | None = None
    """Of the variables, by their numbers in the tree. Without them, they are x0, x1, ..."""
    columns: tuple[str, ...] | None = None
    """Of the table, in the order that an array or a sheet has them."""
    numbers: Mapping[str, int] = field(default_factory=dict)
    """For the columns whose label in the data frame was an integer."""
    levels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For categorical columns."""
    target: str | None = None

    @classmethod
    def learnt(cls, frame: Frame, features: Sequence[Feature]) -> "Schema":
        categorical = dict.fromkeys(feature.source for feature in features if feature.level is not None)
        return cls(
            tuple(feature.name for feature in features),
            tuple(frame.names),
            frame.numbers,
            {source: as_categories(frame[source]).known_levels() for source in categorical},
        )

    def name(self, variable: int) -> str:
        return f"x{variable}" if self.names is None else self.names[variable]

    def names_of(self, variables: Iterable[int]) -> dict[int, str]:
        return {variable: self.name(variable) for variable in variables}

    def features_of(self, variables: Iterable[int], columns: Collection[str]) -> dict[int, Feature]:
        """How to compute each variable from a table with these columns."""
        return {variable: self.require(self.name(variable), columns) for variable in variables}

    def feature(self, name: str) -> Feature:
        """How a variable came from the table of the fit."""
        return Feature.named(name, self.columns or ()) or Feature(name)

    def derived(self, column: str, names: Iterable[str]) -> list[str]:
        """Those of the variables' `names` that come from a column of dates, durations or categories."""
        return [
            name
            for name in names
            if name.startswith((f"{column}=", f"{column} [")) and self.feature(name).source == column
        ]

    def variable(self, name: str) -> str:
        """A column of dates or durations stands for its one variable. Another spelling than the table's is refused."""
        if not self.names or name in self.names or not (offered := self.derived(self.feature(name).source, self.names)):
            return name
        if name == (first := self.feature(offered[0])).source and first.unit is not None:
            return first.name
        spellings = ", ".join(f"`{each}`" for each in offered)
        raise ValueError(f"the formula reads {name!r}, and X offers column {first.source!r} only as {spellings}")

    def array_columns(self, width: int) -> Sequence[str]:
        """The names that the columns of an array go by."""
        if self.columns is not None:
            if width != len(self.columns):
                raise ValueError(f"X has {width} column(s), but the formula expects {len(self.columns)}")
            return self.columns
        if self.names is None or any(map(NUMBERED.fullmatch, self.names)):
            return _numbered(width)
        if len(self.names) == width == 1:
            return self.names
        unknown = f"an array does not say which column is {self.names[0]!r}"
        raise ValueError(f"{unknown}: pass a data frame, or parse the formula with `columns`")

    def find(self, name: str, columns: Collection[str]) -> Feature | None:
        """x0, x1, ... also read a data frame by position, unless it has such names of its own."""
        feature = Feature.named(name, columns)
        number = None if feature or self.columns is not None else NUMBERED.fullmatch(name)
        if not number or any(map(NUMBERED.fullmatch, columns)):
            return feature
        return Feature(list(columns)[int(number[1])]) if int(number[1]) < len(columns) else None

    def require(self, name: str, columns: Collection[str]) -> Feature:
        if feature := self.find(name, columns):
            return feature
        source = self.feature(name).source
        hint = f"it has {len(columns)} column(s)" if NUMBERED.fullmatch(name) else suggestion(source, columns)
        raise ValueError(f"the formula reads {source!r}, and X has no such column; {hint}")


PLAIN = Schema()


@lru_cache(maxsize=8)
def _numbered(width: int) -> tuple[str, ...]:
    return tuple(f"x{place}" for place in range(width))


def nearest(name: str, names: Iterable[str], cutoff: float = 0.6) -> str | None:
    folded = {other.casefold(): other for other in names}
    return next((folded[match] for match in get_close_matches(name.casefold(), folded, 1, cutoff)), None)


def suggestion(name: str, names: Iterable[str]) -> str:
    names = list(names)
    # A name is often typed without its unit, or only begun.
    begun = re.compile(rf"(?<![^\W_]){re.escape(name)}", re.IGNORECASE)
    near = nearest(name, filter(begun.search, names if len(name) > 2 else ()), cutoff=0) or nearest(name, names)
    return f"it has {listed(names)}" if near is None else f"did you mean {near!r}?"


def listed(items: Sequence[Any], most: int = 12) -> str:
    rest = f" and {len(items) - most} more" if len(items) > most else ""
    return (", ".join(map(repr, items[:most])) or "none") + rest
