"""The Pareto front of a search."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any, overload

import numpy as np

from parsimon._display import Listing
from parsimon._export import stored
from parsimon._table import Vector, read_frame, read_vector, read_weights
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
        frame = read_frame(X, self[0]._schema)
        predictions = np.array([formula._inputs(frame).evaluate(formula._expression)[0] for formula in self])
        target = read_vector(y, frame.rows, "y")
        if self.loss == "relative" and not target.all():
            raise ValueError("the relative loss divides by y, and y has a zero")
        with np.errstate(all="ignore"):
            errors = (predictions - target) / (target if self.loss == "relative" else 1)
            losses = np.average(errors**2, axis=1, weights=read_weights(sample_weight, len(target)))
        return np.where(np.isnan(losses), np.inf, losses)

    def to_dict(self) -> dict[str, list[Any]]:
        """The columns of its table, with the formulas as text."""
        return {
            "complexity": self.complexities.tolist(),
            "loss": self.losses.tolist(),
            "description_length": self.description_lengths.tolist(),
            "chosen": [index == self.chosen for index in range(len(self))],
            "formula": list(map(str, self)),
        }

    def to_pandas(self) -> Any:
        import pandas

        return pandas.DataFrame(self.to_dict())

    def to_polars(self) -> Any:
        import polars

        return polars.DataFrame(self.to_dict())

    def to_latex(self) -> str:
        """A `tabular` that needs only amsmath."""
        return self._listing().latex()

    def to_json(self) -> str:
        return stored.dumps("front", stored.describe_front(self))

    @classmethod
    def from_json(cls, text: str | bytes) -> "Front":
        if not isinstance(model := stored.loads(text), Front):
            raise ValueError("the model is one formula, not a front")
        return model

    def save(self, path: str | PathLike[str]) -> None:
        """Writes `to_json`. If that fails half way, an earlier file stays whole."""
        stored.write(path, self.to_json())

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Front":
        return cls.from_json(stored.read(path))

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
        return self._listing().text()

    def _repr_html_(self) -> str:
        return self._listing().html()

    def _listing(self) -> Listing:
        columns = {self.measure.replace("_", " "): self.complexities, f"{self.loss} error": self.losses}
        return Listing(columns, self.formulas, self.chosen)
