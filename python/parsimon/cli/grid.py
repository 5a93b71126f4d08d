"""A file's cells, before anything is known about where its table is."""

import csv
import io
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from parsimon.cli.plain import Block

_SNIFFED_LINES = 40
_FEWEST_PLAIN_LINES = 1000


@dataclass(frozen=True)
class Grid:
    name: str | None
    """Of a workbook's sheet."""
    rows: Sequence[Sequence[Any]]
    """An empty cell is the empty text."""
    lines: Sequence[int]
    """The number by which the user would find each row."""
    has_layout: bool = True
    """False if the header is known to come first, with nothing but data below it."""
    block: Block | None = None
    """What is below the first row, if that is plain numbers. `rows` then holds only the first few."""


def read_grids(path: Path, has_points: bool) -> list[Grid]:
    """`has_points` is False if a point is known not to be the decimal mark."""
    data = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
    if not data.strip():
        raise ValueError(f"{path} is empty")
    match path.suffix.lower():
        case ".xlsx" | ".xlsm" | ".xlsb" | ".xls" | ".ods":
            return _workbook(path, data)
        case ".parquet" | ".pq":
            return [_parquet(data)]
    return [_delimited(path, data, has_points)]


def _workbook(path: Path, data: bytes) -> list[Grid]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in book.sheet_names
        }
    except CalamineError as error:
        raise ValueError(f"{path} cannot be read as a workbook: {error}") from None
    return [Grid(name, rows, range(1, len(rows) + 1)) for name, rows in sheets.items()]


def _parquet(data: bytes) -> Grid:
    try:
        from pyarrow import parquet
    except ModuleNotFoundError:
        raise ModuleNotFoundError("reading Parquet needs pyarrow: pip install pyarrow") from None

    table = parquet.ParquetFile(io.BytesIO(data)).read()
    # pandas stores its index under a name like this one.
    header = ["" if name.startswith("__index_level_") else name for name in table.column_names]
    columns = [["" if cell is None else cell for cell in column.to_pylist()] for column in table.columns]
    return Grid(None, [header, *zip(*columns, strict=True)], range(len(table) + 1), has_layout=False)


def _delimited(path: Path, data: bytes, has_points: bool) -> Grid:
    from charset_normalizer import from_bytes
    from clevercsv import Sniffer

    decoded = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if decoded is None:
        raise ValueError(f"{path} is not text; a workbook or a Parquet file needs its usual ending, such as .xlsx")
    # Fixed-width exports pad their text with NUL.
    text = str(decoded).replace("\0", "")
    sample = "\n".join([line for line in text[:20_000].splitlines() if line.strip()][:_SNIFFED_LINES])
    dialect = Sniffer().sniff(sample, delimiters=[",", ";", "\t", "|"])
    delimiter = (dialect and dialect.delimiter) or "\t"
    plain = _plain(path, text, delimiter) if has_points else None
    return plain or _split(path, text, delimiter)


def _plain(path: Path, text: str, delimiter: str) -> Grid | None:
    lines = text.rstrip("\r\n").split("\n")
    with suppress(ValueError):
        if len(lines) >= _FEWEST_PLAIN_LINES and lines[1].strip():
            top, block = _split(path, "\n".join(lines[:2]), delimiter), Block(lines[1:], delimiter)
            if list(map(len, top.rows)) == [block.numbers.shape[1]] * 2 and all(map(str.strip, top.rows[0][1:])):
                return Grid(None, top.rows, range(1, len(lines) + 1), block=block)
    return None


def _split(path: Path, text: str, delimiter: str) -> Grid:
    # StringIO would copy the text at four bytes a letter.
    stream = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows, lines = [], [1]
    try:
        for row in reader:
            rows.append(row)
            lines.append(reader.line_num + 1)
    except csv.Error as error:
        raise ValueError(f"line {lines[-1]} of {path} is not valid CSV; check its quotes ({error})") from None
    return Grid(None, rows, lines[:-1])
