"""The ways in which one cell can be read as a number or a date."""

import re
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from functools import lru_cache
from typing import Any

MARKS = {"point": (".", ","), "comma": (",", ".")}
"""The decimal mark of each convention, and its mark between thousands."""

_NUMBERS = {
    name: re.compile(
        rf"[+-]?(?=[{mark}]?\d)(?:(?!0)\d{{1,3}}(?:[{group} ']\d{{3}})+|\d*)(?:[{mark}]\d*)?(?:[eE][+-]?\d+)?"
    )
    for name, (mark, group) in MARKS.items()
}
_QUANTITY = re.compile(
    r"([$€£¥]?) ?([+-]?[\d.,](?:[\d.,' ]*[\d.,])?(?:[eE][+-]?\d+)?)( ?(?:[^\W\d_]|[%‰°℃$€£¥])\S{0,7})?"
)
_LOOKALIKES = str.maketrans("\u00a0\u202f\u2009\u2212\uff0d\uff0b\uff0e\uff0c\u2019", "   --+.,'")
_WORDS = {"true": 1.0, "false": 0.0} | {
    word: float(word) for word in ("inf", "+inf", "-inf", "infinity", "+infinity", "-infinity")
}

_IN_DIGITS = r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{4}-\d{2}"
_IN_WORDS = r"(?:\d{1,2}[- ])?[A-Za-z]{3,9}[- ](?:\d{1,2},? )?\d{2,4}"
_DATE = re.compile(rf"({_IN_DIGITS}|{_IN_WORDS})(?:[T ](.+))?")
_YEAR_FIRST = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y-%m"]
_WITH_NAME = ["%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%b %Y", "%B %Y"]
_DAYS = {
    "dmy": [*_YEAR_FIRST, "%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y", "%d/%m/%y", "%d.%m.%y", *_WITH_NAME],
    "mdy": [*_YEAR_FIRST, "%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y", *_WITH_NAME],
}
_CLOCKS = ["%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p"]


@lru_cache(maxsize=1024, typed=True)
def quantity(cell: Any) -> tuple[dict[str, float], str] | None:
    """The value under each convention that fits, and any unit beside it, with its leading space."""
    if not isinstance(cell, str):
        return (dict.fromkeys(MARKS, float(cell)), "") if isinstance(cell, int | float | Decimal) else None
    text = cell.translate(_LOOKALIKES).strip()
    if text.lower() in _WORDS:
        return dict.fromkeys(MARKS, _WORDS[text.lower()]), ""
    if len(text) > 400 or not (parts := _QUANTITY.fullmatch(text)):
        return None
    readings = {
        name: float(re.sub(f"[{group} ']", "", parts[2]).replace(mark, "."))
        for name, (mark, group) in MARKS.items()
        if _NUMBERS[name].fullmatch(parts[2])
    }
    return (readings, parts[1] + (parts[3] or "")) if readings else None


def is_like_a_date(cell: Any) -> bool:
    """Whatever its digits."""
    return isinstance(cell, date) or _DATE.fullmatch(str(cell).strip()) is not None


def is_date(cell: Any) -> bool:
    day, clock = day_and_clock(cell)
    return bool(days(day)) and time_of_day(clock) is not None


def day_and_clock(cell: Any) -> tuple[str, ...]:
    """Both are empty for a cell that is not like a date."""
    parts = _DATE.fullmatch(str(cell).strip())
    return parts.groups("") if parts else ("", "")


def days(text: str) -> dict[str, datetime]:
    """The day under each order of day and month that fits."""
    return {order: day for order, formats in _DAYS.items() if (day := _first(text, formats))} if text else {}


def time_of_day(text: str) -> float | None:
    """Microseconds from midnight; in UTC if the text has a zone."""
    try:
        clock = time.fromisoformat(text or "00:00")
    except ValueError:
        if not (moment := _first(text, _CLOCKS)):
            return None
        clock = moment.time()
    offset = zone.total_seconds() if (zone := clock.utcoffset()) else 0
    return 1e6 * (3600 * clock.hour + 60 * clock.minute + clock.second - offset) + clock.microsecond


def _first(text: str, formats: list[str]) -> datetime | None:
    for layout in formats:
        with suppress(ValueError):
            return datetime.strptime(text, layout)
    return None
