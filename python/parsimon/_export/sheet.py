"""Spreadsheet formulas, in the English spelling that xlsx files store."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import TYPE_CHECKING

from parsimon._arguments import whole_number
from parsimon._data.features import Feature
from parsimon._data.schema import NUMBERED

if TYPE_CHECKING:
    from parsimon.formula import Formula

_MAX_CHARACTERS = 8192
_MAX_NESTING = 64


def to_excel(formula: "Formula", row: int, cells: Mapping[str, str], table: str | None) -> str:
    features = {variable: formula._schema.feature(name) for variable, name in formula._names().items()}
    columns = formula._schema.columns or formula.variables
    row = whole_number(row, "row", 1)
    if strangers := [name for name in cells if name not in columns]:
        raise ValueError(f"cells has a place for {strangers[0]!r}, which is not a column of the formula's table")
    is_numbered = formula._schema.columns is None and all(map(NUMBERED.fullmatch, columns))
    places = {name: int(name[1:]) if is_numbered else place for place, name in enumerate(columns)}

    def reference(source: str) -> str:
        if source in cells:
            return cells[source]
        if table is not None:
            escaped = re.sub(r"[][#'@]", r"'\g<0>", source)
            return f"{table}[[#This Row],[{escaped}]]"
        if source not in places:
            raise ValueError(f"{source!r} is not a column: fit the formula first, if it is a parameter")
        return f"{_letters(places[source])}{row}"

    values = {variable: _value(feature, reference(feature.source)) for variable, feature in features.items()}
    [text] = formula._expression.export("excel", values)
    if len(text) >= _MAX_CHARACTERS or _nesting(text) > _MAX_NESTING:
        limits = f"{_MAX_CHARACTERS} characters and {_MAX_NESTING} nested functions"
        raise ValueError(f"the formula is too large for a spreadsheet cell, which takes {limits}")
    return f"={text}"


def _letters(place: int) -> str:
    return (_letters(place // 26 - 1) if place >= 26 else "") + chr(ord("A") + place % 26)


def _value(feature: Feature, cell: str) -> str:
    if feature.level is not None:
        quoted = feature.level.replace('"', '""')
        return f'IF(EXACT({cell},"{quoted}"),1,0)'
    if feature.origin is not None:
        start = datetime.fromisoformat(feature.origin)
        time = f"-TIME({start.hour},{start.minute},{start.second})" if "T" in feature.origin else ""
        cell = f"({cell}-DATE({start.year},{start.month},{start.day}){time})"
    return f"({cell}*86400)" if feature.unit == "seconds" else cell


def _nesting(text: str) -> int:
    """How deep the calls go. Plain parentheses do not count."""
    depths, deepest = [0], 0
    for mark in re.findall(r'"[^"]*"|[A-Z]\(|[()]', text):
        if mark == ")":
            depths = depths[:-1] or [0]
        elif mark.endswith("("):
            depths.append(depths[-1] + (mark != "("))
            deepest = max(deepest, depths[-1])
    return deepest
