"""A file's cells, before anything is known about where its table is."""

import io
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon import _core
from parsimon.cli.strips import Indices, Strip, Texts, Values

_SNIFFED_LINES = 40


@dataclass(frozen=True)
class Grid:
    name: str | None
    """Of a workbook's sheet."""
    lines: Indices
    """The number by which the user would find each row."""
    reaches: Indices
    """For each row, its cells up to the last that is not blank."""
    row: Callable[[int], Sequence[Any]]
    """An empty cell is the empty text."""
    column: Callable[[int, Indices], Strip]
    """From its place, and the rows to take."""
    has_layout: bool = True
    """False if the header is known to come first, with nothing but data below it."""


def read_grids(path: Path) -> list[Grid]:
    data = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
    if not data or data.isspace():
        raise ValueError(f"{path} is empty")
    match path.suffix.lower():
        case ".xlsx" | ".xlsm" | ".xlsb" | ".xls" | ".ods":
            return _workbook(path, data)
        case ".parquet" | ".pq":
            return [_parquet(data)]
    return [_delimited(path, data)]


def is_filled(cell: Any) -> bool:
    return not isinstance(cell, str) or cell.strip() != ""


def _workbook(path: Path, data: bytes) -> list[Grid]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names}
        return [_worksheet(name, sheet.to_python(skip_empty_area=False)) for name, sheet in sheets.items()]
    except CalamineError as error:
        raise ValueError(f"{path} cannot be read as a workbook: {error}") from None


def _worksheet(name: str, rows: Sequence[Sequence[Any]]) -> Grid:
    """The rows are all of one length."""
    cells, lines = np.array(rows, object), np.arange(1, len(rows) + 1)
    reaches = [next((end for end in range(len(row), 0, -1) if is_filled(row[end - 1])), 0) for row in rows]
    return Grid(name, lines, np.array(reaches, np.intp), rows.__getitem__, lambda at, body: Values(cells[body, at]))


def _parquet(data: bytes) -> Grid:
    try:
        from pyarrow import parquet
    except ModuleNotFoundError:
        raise ModuleNotFoundError("reading Parquet needs pyarrow: pip install pyarrow") from None

    table = parquet.ParquetFile(io.BytesIO(data)).read()
    # pandas stores its index under a name like this one.
    header = ["" if name.startswith("__index_level_") else name for name in table.column_names]

    def column(place: int, rows: Indices) -> Strip:
        return Values(_from_arrow(table.column(place))[rows - 1])

    lines = np.arange(len(table) + 1)
    return Grid(None, lines, np.full_like(lines, len(header)), [header].__getitem__, column, has_layout=False)


def _from_arrow(column: Any) -> NDArray[Any]:
    from pyarrow import types

    if types.is_floating(column.type) or (types.is_integer(column.type) and not column.null_count):
        return np.asarray(column)
    if types.is_timestamp(column.type) and column.type.tz is None:
        moments = np.asarray(column)
        if np.array_equal(rounded := moments.astype("datetime64[us]"), moments, equal_nan=True):
            return rounded
    cells = (
        "" if cell is None else str(cell) if isinstance(cell, list | dict) else cell for cell in column.to_pylist()
    )
    return np.fromiter(cells, object)


def _delimited(path: Path, data: bytes) -> Grid:
    from charset_normalizer import from_bytes
    from clevercsv import Sniffer

    decoded = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if decoded is None:
        raise ValueError(f"{path} is not text; a workbook or a Parquet file needs its usual ending, such as .xlsx")
    # Fixed-width exports pad their text with NUL.
    text = str(decoded).replace("\0", "")
    sample = "\n".join([line for line in text[:20_000].splitlines() if line.strip()][:_SNIFFED_LINES])
    dialect = Sniffer().sniff(sample, delimiters=[",", ";", "\t", "|"])
    try:
        source = _core.Delimited(text, (dialect and dialect.delimiter) or "\t")
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return Grid(None, source.lines(), source.reaches(), source.row, lambda place, rows: Texts(source, place, rows))
