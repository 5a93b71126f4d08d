"""LaTeX and MathML."""

import re
from collections.abc import Callable
from html import escape
from typing import TYPE_CHECKING

from parsimon._export.names import GREEK, visible

if TYPE_CHECKING:
    from parsimon.formula import Formula

# A column named pi is not the number.
_LETTERS = {name: letter for letter, name in GREEK.items() if name != "pi"}
_SUBSCRIPTED = re.compile(r"([^\W\d_]+)(?:_([A-Za-z0-9]+)|([0-9]*))")
# These are escaped outside \text, the one way that TeX, MathJax and KaTeX all read alike.
_SPECIALS = (
    {mark: f"\\{mark}" for mark in "_%&#${}"}
    | {mark: f"{{{mark}}}" for mark in "<>|"}
    | {"\\": r"\backslash ", "~": r"{\sim}", "^": r"\hat{\ }", "π": r"\boldsymbol{\pi}"}
)
_MATHEMATICAL = {letter: f"\\{name} " for letter, name in GREEK.items()} | _SPECIALS


def to_latex(formula: "Formula") -> str:
    [text] = formula._expression.export("latex", _spelt(formula, _latex_symbol, _latex_text))
    # Side by side, two numbers would read as one.
    return re.sub(r"\\, (?=[0-9]|\\frac)", r"\\cdot ", text)


def to_mathml(formula: "Formula") -> str:
    [text] = formula._expression.export("mathml", _spelt(formula, _mathml_symbol, _mathml_text))
    if "<mfrac>" not in text:
        # Browsers set stretchy parentheses wide apart even when they do not stretch.
        text = re.sub(r"<mo>(?=[()])", '<mo stretchy="false">', text)
    return f'<math displaystyle="true"><mrow>{text}</mrow></math>'


def latex_number(digits: str) -> str:
    mantissa, _, exponent = digits.partition("e")
    return rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else digits.replace("inf", r"\infty")


def _spelt(formula: "Formula", symbol: Callable[[str, str], str], text: Callable[[str], str]) -> dict[int, str]:
    """`x1`, `theta` and `T_max` become symbols, unless another column would look the same. Other names stay text."""
    spelt: dict[str, int] = {}
    for variable, name in sorted(formula._names().items(), key=lambda item: item[1].isascii()):
        parts = _SUBSCRIPTED.fullmatch(name)
        letter = _LETTERS.get(parts[1], parts[1]) if parts else ""
        is_symbol = len(letter) == 1 and (letter.isascii() or letter in _LETTERS.values())
        form = symbol(letter, parts[2] or parts[3]) if parts and is_symbol else None
        # An indicator gets Iverson's brackets.
        shown = visible(f"[{name}]" if "=" in name else name)
        while form is None or form in spelt:
            form, shown = text(shown), f"{shown}'"
        spelt[form] = variable
    return {variable: form for form, variable in spelt.items()}


def _latex_symbol(letter: str, subscript: str) -> str:
    base = _MATHEMATICAL.get(letter, letter).strip()
    subscript = subscript if len(subscript) == 1 or subscript.isdigit() else subscript and rf"\mathrm{{{subscript}}}"
    return f"{base}_{{{subscript}}}" if subscript else base


def _latex_text(name: str) -> str:
    pieces = [piece for piece in re.split(f"([{re.escape(''.join(_MATHEMATICAL))}])", name) if piece]
    text = "".join(_MATHEMATICAL.get(piece) or rf"\text{{{piece}}}" for piece in pieces)
    return text if len(pieces) == 1 else f"{{{text}}}"


def _mathml_symbol(letter: str, subscript: str) -> str:
    return f"<msub><mi>{letter}</mi><mtext>{subscript}</mtext></msub>" if subscript else f"<mi>{letter}</mi>"


def _mathml_text(name: str) -> str:
    return f"<mtext>{escape(name)}</mtext>"
