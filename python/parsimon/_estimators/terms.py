"""Turning formulas into a few features: their terms, added up until those left are strong and little correlated."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from parsimon._data.table import Inputs, Vector
from parsimon.formula import Formula


@dataclass(frozen=True)
class _Part:
    """Some terms of one formula."""

    owner: int
    terms: tuple[tuple[int, str], ...]
    """The place of each in the formula, and its text with a sign in front."""
    values: Vector
    """Centred, as a share of the formula's own spread, and such that inner products are weighted covariances."""

    @property
    def strength(self) -> float:
        return float(np.linalg.norm(self.values))

    def __add__(self, other: "_Part") -> "_Part":
        return _Part(self.owner, tuple(sorted(self.terms + other.terms)), self.values + other.values)


def features(
    formulas: Sequence[Formula], table: Vector, weights: Vector | None, most: int, max_correlation: float
) -> list[Formula]:
    """The strongest first. A part joins another of its formula if it can, so that nothing of that formula is lost."""
    inputs = Inputs(dict(enumerate(table.T)), len(table))
    parts = [part for owner, formula in enumerate(formulas) for part in _parts(owner, formula, inputs, weights)]
    while len(parts) > 1:
        parts.sort(key=lambda part: -part.strength)
        units = np.array([part.values / part.strength for part in parts])
        owners = np.array([part.owner for part in parts])
        # In each row, a part's likeness to those that are stronger.
        likeness, is_kin = np.tril(np.abs(units @ units.T), -1), np.tril(owners[:, None] == owners, -1)
        if (kin_likeness := likeness * is_kin).max() > max_correlation:
            weak = int(kin_likeness.max(axis=1).argmax())
        elif likeness.max() > max_correlation:
            pair = np.unravel_index(likeness.argmax(), likeness.shape)
            weak = int(next((place for place in pair if np.count_nonzero(owners == owners[place]) > 1), pair[0]))
        elif len(parts) > most:
            weak = int(max(np.flatnonzero(is_kin.any(axis=1)), default=len(parts) - 1))
        else:
            break
        part = parts.pop(weak)
        if kin := [place for place, other in enumerate(parts) if other.owner == part.owner]:
            parts[max(kin, key=lambda place: abs(units[weak] @ parts[place].values) / parts[place].strength)] += part
    texts = ["".join(text for _, text in part.terms).removeprefix("+") for part in parts]
    return [Formula(Formula.parse(text)._expression, formulas[0]._schema) for text in texts] or [formulas[0]]


def _parts(owner: int, formula: Formula, inputs: Inputs, weights: Vector | None) -> list[_Part]:
    def centred(formula: Formula) -> Vector:
        values = np.nan_to_num(inputs.evaluate(formula._expression)[0], posinf=0, neginf=0)
        values -= values[0]
        return np.asarray((values - np.average(values, weights=weights)) * (1 if weights is None else np.sqrt(weights)))

    spread = np.linalg.norm(centred(formula)) or np.inf
    parts = (
        _Part(owner, ((place, text),), centred(Formula.parse(text.removeprefix("+"))) / spread)
        for place, text in enumerate(_terms(formula))
    )
    return [part for part in parts if part.strength > 0]


def _terms(formula: Formula) -> list[str]:
    """The terms of the outermost sum, in x0, x1, ..., each with its sign."""
    text = str(Formula(formula._expression))
    node, terms = ast.parse(text, mode="eval").body, []
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
        end = node.left.end_col_offset
        terms.append(text[end : node.end_col_offset].strip())
        node = node.left
    return [f"+{text[: node.end_col_offset]}", *reversed(terms)]
