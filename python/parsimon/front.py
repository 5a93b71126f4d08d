"""The Pareto front of a search."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from os import PathLike
from typing import Any, overload

import numpy as np

from parsimon._data.frame import Frame
from parsimon._data.table import Vector, read_frame
from parsimon._export import stored
from parsimon._export.listing import Listing
from parsimon.batch import score
from parsimon.formula import Formula
from parsimon.losses import FUNCTION, Loss, title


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
    """The name or the expression of the loss, such as "squared" or "huber(0.5)"."""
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
                return int(np.argmin(self.rows * self._deviances() + constants * np.log(self.rows)))
        raise ValueError(f'the choice must be "description_length", "best_fit", "bic" or an index, not {rule!r}')

    def losses_on(self, X: Any, y: Any, sample_weight: Any = None, *, loss: Loss | None = None) -> Vector:
        """Each formula's loss on other data; infinite where it is undefined. By default it is the front's own loss."""
        if loss is None and self.loss == FUNCTION:
            raise ValueError("the front's loss was a Python function, which it does not keep: pass it as `loss`")
        if Frame.of(X) is None and (schema := self[0]._schema).columns is not None:
            X = read_frame(X, schema)
        losses = score(self, X, y, "float64", loss=loss or self.loss, sample_weight=sample_weight)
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
        formulas, *rest = (getattr(self, each.name) for each in fields(self))
        return stored.dumps(stored.FrontRecord(tuple(formula._record() for formula in formulas), *rest))

    @classmethod
    def from_json(cls, text: str | bytes) -> "Front":
        if not isinstance(model := read_model(text), Front):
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

    def _deviances(self) -> Vector:
        """Twice the negative log-likelihood of a row, up to a constant."""
        if self.loss in ("logistic", "poisson"):
            return self.losses * (2 if self.loss == "logistic" else 1)
        is_linear = self.loss == "absolute" or self.loss.startswith("quantile(")
        return np.log(np.maximum(self.losses, np.finfo(float).tiny)) * (2 if is_linear else 1)

    def _listing(self) -> Listing:
        columns = {self.measure.replace("_", " "): self.complexities, title(self.loss): self.losses}
        return Listing(columns, self.formulas, self.chosen)


def read_model(text: str | bytes) -> Formula | Front:
    """Whichever of the two the JSON holds."""
    if isinstance(record := stored.loads(text), stored.FormulaRecord):
        return Formula(*record)
    return Front(tuple(Formula(*formula) for formula in record.formulas), *record[1:])
