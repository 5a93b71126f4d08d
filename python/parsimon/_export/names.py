"""Users' column names where a language or a screen would not take them as they are."""

import keyword
import re
import unicodedata
from collections.abc import Mapping

from parsimon import _core

_C_KEYWORDS = (
    "alignas|alignof|asm|auto|bool|case|char|const|constexpr|default|do|double|enum|extern|false|float|goto|inline|int"
    "|long|nullptr|register|restrict|short|signed|sizeof|static|static_assert|struct|switch|thread_local|true|typedef"
    "|typeof|typeof_unqual|union|unsigned|void|volatile"
)
_C_MACROS = (
    "(M|FP|MATH)_.*[^_]|HUGE(_VAL.?)?|S?NAN.?|INFINITY|MAXFLOAT|NULL|math_errhandling|linux|unix|i386|fabs|isnan"
)
_OPERATORS = "|".join(name for name, _ in _core.operators())
_IN_EXPORTS = "np|X|getattr|isinstance|len|dict|float|str|part[0-9]+"
_RESERVED = f"{'|'.join(keyword.kwlist)}|{_C_KEYWORDS}|{_C_MACROS}|{_OPERATORS}|{_IN_EXPORTS}"


def identifiers(names: Mapping[int, str]) -> dict[int, str]:
    """A different identifier for each name, free in both Python and C. Names that need no change choose first."""
    taken: dict[str, int] = {}
    for variable, name in sorted(names.items(), key=lambda item: _identifier(item[1]) != item[1]):
        candidate, count = _identifier(name), 1
        while candidate in taken:
            count += 1
            candidate = f"{_identifier(name).rstrip('_')}_{count}_"
        taken[candidate] = variable
    return {variable: candidate for candidate, variable in sorted(taken.items(), key=lambda item: item[1])}


def function_name(name: str) -> str:
    if _identifier(name) != name:
        raise ValueError(f"{name!r} cannot name a function; {_identifier(name)!r} could")
    return name


def _identifier(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name)
    spelt = "".join(GREEK.get(letter, letter) for letter in letters if not unicodedata.combining(letter))
    word = "_".join(re.findall("[A-Za-z0-9]+", spelt))
    word = word if word[:1].isalpha() else f"column_{word}".rstrip("_")
    return f"{word}_" if re.fullmatch(_RESERVED, word) else word


GREEK = {
    letter: (str.lower if letter.islower() else str.title)(unicodedata.name(letter).split()[-1].replace("MDA", "MBDA"))
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
}
"""The letters that TeX has names for."""


def visible(text: str) -> str:
    """With line breaks, and whatever could steer a terminal, spelt as escapes."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
