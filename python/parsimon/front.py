"""The Pareto front of a search."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, overload

import numpy as np

from parsimon._table import Vector, read_vector, read_weights
from parsimon.formula import Formula


@dataclass(frozen=True, eq=False, repr=False)
class Front(Sequence[Formula]):
    """Formulas, simplest first, each with a lower loss than the one before."""

    formulas: tuple[Formula, ...]
    complexities: Vector
    description_lengths: Vector
    """In nats, from an arbitrary origin."""
    measure: str
    """The name of the complexity."""
    loss: str
    """"squared" or "relative"."""
    rows: int
    chosen: int

    @property
    def losses(self) -> Vector:
        return np.array([formula.loss for formula in self.formulas])

    def index_by(self, rule: str | int) -> int:
        """The place of the formula with the least "description_length", the "best_fit" or the least "bic"."""
        if isinstance(rule, int | np.integer):
            if not -len(self) <= rule < len(self):
                raise ValueError(f"the front has {len(self)} formula(s), so there is none at index {rule}")
            return int(rule) % len(self)
        match rule:
            case "description_length":
                return int(np.argmin(self.description_lengths))
            case "best_fit":
                return len(self) - 1
            case "bic":
                constants = np.array([len(formula.constants) for formula in self])
                losses = np.maximum(self.losses, np.finfo(float).tiny)
                return int(np.argmin(self.rows * np.log(losses) + constants * np.log(self.rows)))
        raise ValueError(f'the choice must be "description_length", "best_fit", "bic" or an index, not {rule!r}')

    def losses_on(self, X: Any, y: Any, sample_weight: Any = None) -> Vector:
        """Each formula's loss on other data; infinite where it is undefined."""
        predictions = np.array([formula._values(X) for formula in self])
        target = read_vector(y, predictions.shape[1], "y")
        if self.loss == "relative" and not target.all():
            raise ValueError("the relative loss divides by y, and y has a zero")
        with np.errstate(all="ignore"):
            errors = (predictions - target) / (target if self.loss == "relative" else 1)
            losses = np.average(errors**2, axis=1, weights=read_weights(sample_weight, len(target)))
        return np.where(np.isnan(losses), np.inf, losses)

    @overload
    def __getitem__(self, index: int) -> Formula: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Formula]: ...
    def __getitem__(self, index: int | slice) -> Formula | Sequence[Formula]:
        return self.formulas[index]

    def __len__(self) -> int:
        return len(self.formulas)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Front) and self.formulas == other.formulas

    def __repr__(self) -> str:
        width = max(len(self.measure), 6)
        lines = [f"      {self.measure:>{width}}  {self.loss + ' error':>14}  formula"]
        for index, (formula, complexity) in enumerate(zip(self, self.complexities, strict=True)):
            mark = "*" if index == self.chosen else " "
            lines.append(f"{mark} {index:2}  {complexity:{width}g}  {formula.loss:14.5g}  {formula}")
        return "\n".join(lines)
