"""Turning formulas into a few features: their terms, added up until those left are strong and little correlated."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from parsimon._data.table import Inputs, Vector
from parsimon.formula import Formula


@dataclass(frozen=True)
class _Term:
    owner: int
    """The place of its formula."""
    text: str
    """With a sign in front."""
    values: Vector
    """Centred, as a share of the formula's own spread, and such that inner products are weighted covariances."""


def features(
    formulas: Sequence[Formula], table: Vector, weights: Vector | None, most: int, max_correlation: float
) -> list[Formula]:
    """The strongest first. A part joins another of its formula if it can, so that nothing of that formula is lost."""
    inputs = Inputs(dict(enumerate(table.T)), len(table))
    terms = [term for owner, formula in enumerate(formulas) for term in _varying_terms(owner, formula, inputs, weights)]
    if not terms:
        return [formulas[0]]
    values = np.array([term.values for term in terms])
    parts = _parts(values @ values.T, np.array([term.owner for term in terms]), most, max_correlation)
    texts = ["".join(terms[place].text for place in sorted(part)).removeprefix("+") for part in parts]
    return [Formula(Formula.parse(text)._expression, formulas[0]._schema) for text in texts]


def _parts(gram: Vector, owners: NDArray[np.intp], most: int, max_correlation: float) -> list[list[int]]:
    """The terms of each feature. A part goes by one of its terms, whose row and column of `gram` gain the others'."""
    parts = {term: [term] for term in range(len(gram))}
    while True:
        order = np.array(sorted(parts, key=lambda term: -gram[term, term]))
        # Terms that cancel leave only rounding, which may be negative.
        strengths, owned = np.sqrt(np.maximum(gram[order, order], np.finfo(float).eps ** 2)), owners[order]
        likeness = np.abs(gram[order][:, order]) / strengths / strengths[:, None]
        is_kin = owned[:, None] == owned
        np.fill_diagonal(is_kin, False)
        if (weak := _first_to_go(np.minimum(likeness, 1), is_kin, most, max_correlation)) is None:
            return [parts[term] for term in order]
        part = parts.pop(gone := order[weak])
        if is_kin[weak].any():
            host = order[np.where(is_kin[weak], likeness[weak], -1).argmax()]
            parts[host] += part
            gram[host] += gram[gone]
            gram[:, host] += gram[:, gone]


def _first_to_go(likeness: Vector, is_kin: NDArray[np.bool_], most: int, max_correlation: float) -> int | None:
    """Of parts with the strongest first: one that is too like another, or else the weakest of too many."""
    to_stronger = np.tril(likeness, -1)
    if (to_kin := to_stronger * is_kin).max() > max_correlation:
        return int(to_kin.max(axis=1).argmax())
    if to_stronger.max() > max_correlation:
        pair = np.unravel_index(to_stronger.argmax(), to_stronger.shape)
        return int(next((place for place in pair if is_kin[place].any()), pair[0]))
    if len(likeness) > most:
        return int(max(np.flatnonzero(is_kin.any(axis=1)), default=len(likeness) - 1))
    return None


def _varying_terms(owner: int, formula: Formula, inputs: Inputs, weights: Vector | None) -> list[_Term]:
    def centred(formula: Formula) -> Vector:
        values = np.nan_to_num(inputs.evaluate(formula._expression)[0], posinf=0, neginf=0)
        values -= values[0]
        return np.asarray((values - np.average(values, weights=weights)) * (1 if weights is None else np.sqrt(weights)))

    spread = np.linalg.norm(centred(formula)) or np.inf
    terms = (_Term(owner, text, centred(Formula.parse(text.removeprefix("+"))) / spread) for text in _terms(formula))
    return [term for term in terms if np.linalg.norm(term.values) > 0]


def _terms(formula: Formula) -> list[str]:
    """The terms of the outermost sum, in x0, x1, ..., each with its sign."""
    text = str(Formula(formula._expression))
    node, terms = ast.parse(text, mode="eval").body, []
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
        end = node.left.end_col_offset
        terms.append(text[end : node.end_col_offset].strip())
        node = node.left
    return [f"+{text[: node.end_col_offset]}", *reversed(terms)]
