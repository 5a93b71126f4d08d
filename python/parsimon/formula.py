"""A formula: a tree, with the names of the columns that it reads."""

import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from parsimon import _core
from parsimon._table import Table, Vector, column_names, read_table, read_vector, read_weights

if TYPE_CHECKING:
    import sympy

_NUMBERED = re.compile(r"x(0|[1-9][0-9]{0,6})")


@dataclass(frozen=True, eq=False, repr=False)
class Formula:
    """An immutable formula. Make one with `Formula.parse`, or take it from a fitted estimator.

    It finds its columns in a data frame by name, and in an array by position: `x0` is the first column, and a fitted
    formula expects the columns that it was fitted on.
    """

    _expression: _core.Expression
    _columns: tuple[str, ...] | None = None
    """The name of every column that the expression counts. Without them, they are x0, x1, ..."""
    _is_ordered: bool = True
    """Whether an array has its columns in that order."""
    _ranges: Mapping[int, tuple[float, float]] = field(default_factory=dict)
    loss: float | None = None
    """Its loss on the data that it was fitted on."""
    standard_errors: Vector | None = None
    """Of the constants, after `fit`."""

    @classmethod
    def parse(cls, text: str, columns: Sequence[str] | None = None) -> "Formula":
        """Reads Python syntax, with `^` accepted for `**`, and keeps the tree as written.

        Any name may stand between backticks. `columns` names the columns of the arrays that the formula will read.
        """
        if not isinstance(text, str):
            raise TypeError(f"a formula is read from text, not from {type(text).__name__}")
        expression, names = _core.Expression.parse(text)
        formula = cls(expression, tuple(names), _is_ordered=len(names) == 1)
        if columns is not None:
            return cls(formula._renumbered(tuple(columns)), tuple(columns))
        if all(map(_NUMBERED.fullmatch, names)):
            return cls(expression.renumbered({place: int(name[1:]) for place, name in enumerate(names)}))
        return formula

    @property
    def length(self) -> int:
        """The number of nodes."""
        return self._expression.length

    @property
    def depth(self) -> int:
        """The nodes on the longest path from the root, so that a lone variable has depth 1."""
        return self._expression.depth

    @property
    def variables(self) -> tuple[str, ...]:
        """The names of the columns that it reads."""
        return tuple(self._names().values())

    @property
    def constants(self) -> Vector:
        """The numbers written with a decimal point or an exponent, in reading order."""
        return np.array(self._expression.constants)

    def complexity(self, measure: str = "length", X: Any = None) -> float:
        """One of "length", "visitation_length", "variables", "recursive" and "nonlinearity".

        The order of nonlinearity depends on the range of each column: that in `X`, or else in the training data, or
        else -1 to 1.
        """
        if X is None:
            ranges = {column: self._ranges.get(column, (-1.0, 1.0)) for column in self._expression.columns}
            return self._expression.complexity(measure, ranges)
        expression, table = self._read(X)
        return expression.complexity(measure, column_ranges(table, expression.columns))

    def predict(self, X: Any) -> Vector:
        """Its value on each row, in float64. Where it is undefined that is NaN or infinite, with one warning."""
        expression, table = self._read(X)
        predictions = _core.predict(expression, table.values)
        if not np.isfinite(predictions).all():
            rows = np.flatnonzero(~np.isfinite(predictions))
            cause = expression.first_fault(table.values[rows[0]].tolist())
            message = f"the formula is not finite on {len(rows)} row(s): in row {rows[0]}, it computes {cause}"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
        return predictions

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "Formula":
        """A formula of the same form, with its `constants` refitted by least squares from their present values."""
        expression, table = self._read(X)
        target = read_vector(y, len(table.values), "y")
        weights = read_weights(sample_weight, len(target))
        scales = None if weights is None else np.sqrt(weights / weights.mean())
        [result] = _core.fit_constants([expression], table.values, target, scales, False, 200, 1e-13)
        if result is None:
            raise ValueError(f"cannot fit {self}: with its present constants it is not finite on every row")
        return self._refitted(*result, table, len(target) if weights is None else int(np.count_nonzero(weights)))

    def to_sympy(self) -> "sympy.Expr":
        from parsimon._sympy import to_sympy

        return to_sympy(self._expression.tokens(), self._names())

    def __str__(self) -> str:
        return self._expression.text(self._names())

    def __repr__(self) -> str:
        return f"Formula.parse({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Formula) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))

    def _names(self) -> dict[int, str]:
        return {column: self._columns[column] if self._columns else f"x{column}" for column in self._expression.columns}

    def _renumbered(self, names: Sequence[str]) -> _core.Expression:
        places, own = {name: place for place, name in enumerate(names)}, self._names()
        if missing := [name for name in own.values() if name not in places]:
            raise ValueError(f"the formula reads {missing[0]!r}, and X has no such column")
        return self._expression.renumbered({column: places[name] for column, name in own.items()})

    def _matches_by_name(self, names: Sequence[str] | None) -> bool:
        """x0, x1, ... also read a data frame by position, unless it has such names of its own."""
        return names is not None and (self._columns is not None or any(map(_NUMBERED.fullmatch, names)))

    def _bound_to(self, table: Table) -> _core.Expression:
        """The expression that reads the right columns of `table`."""
        width = table.values.shape[1]
        if table.names is not None and self._matches_by_name(table.names):
            return self._renumbered(table.names)
        if not self._is_ordered:
            raise ValueError(
                f"an array does not say which column is {self.variables[0]!r}: pass a data frame, or parse with `columns`"
            )
        if self._columns is not None and len(self._columns) != width:
            raise ValueError(f"X has {width} column(s), but the formula expects {len(self._columns)}")
        return self._expression

    def _read(self, X: Any) -> tuple[_core.Expression, Table]:
        table = read_table(X, self.variables if self._matches_by_name(column_names(X)) else None)
        return self._bound_to(table), table

    def _values(self, X: Any) -> Vector:
        """As `predict`, without the warning."""
        expression, table = self._read(X)
        return _core.predict(expression, table.values)

    def _refitted(
        self, fitted: _core.Expression, loss: float, variances: list[float], table: Table, rows: int
    ) -> "Formula":
        """This formula with the constants of `fitted`, which is its expression as bound to `table`."""
        if table.names is not None and self._matches_by_name(table.names):
            places = {name: place for place, name in enumerate(table.names)}
            fitted = fitted.renumbered({places[name]: column for column, name in self._names().items()})
        spare = rows - len(variances)
        noise = loss * len(table.values) / spare if spare > 0 else np.inf
        return replace(self, _expression=fitted, loss=loss, standard_errors=np.sqrt(np.array(variances) * noise))


def column_ranges(table: Table, columns: Sequence[int]) -> dict[int, tuple[float, float]]:
    return {column: (float(table.values[:, column].min()), float(table.values[:, column].max())) for column in columns}
