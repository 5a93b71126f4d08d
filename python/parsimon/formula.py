"""A formula: a tree, with the names of the columns that it reads and what a fit has learnt about its constants."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from parsimon import _core
from parsimon._arguments import whole_number
from parsimon._data.features import Feature
from parsimon._data.frame import refuse_repeats
from parsimon._data.schema import NUMBERED, PLAIN, Schema
from parsimon._data.table import (
    Inputs,
    Table,
    Vector,
    read_frame,
    read_inputs,
    read_sigma,
    read_vector,
    read_weights,
    target_name,
)
from parsimon._export import code, graph, sheet, stored, typeset
from parsimon._export.listing import summary
from parsimon._fitting.form import Form
from parsimon._fitting.residuals import Observations, ties, weigh_by_sigma
from parsimon._fitting.solver import Fit
from parsimon._fitting.uncertainty import Deferred, Uncertainty
from parsimon._importance import total_effects
from parsimon.losses import FUNCTION, LEAST_SQUARES, Loss, describe

if TYPE_CHECKING:
    import sympy

_PICKLE_VERSION = 1
"""Every front and fitted estimator holds formulas, so this stands for their layouts too."""


@dataclass(frozen=True, eq=False, repr=False)
class Formula:
    """An immutable formula. Make one with `Formula.parse`, or take it from a fitted estimator.

    It finds its columns in a data frame by name, and in an array by position: `x0` is the first column, and a fitted
    formula expects the columns that it was fitted on.
    """

    _expression: _core.Expression
    _schema: Schema = PLAIN
    _labels: tuple[str | None, ...] = ()
    """For each free constant of the tree, the parameter that it stands for. Empty if none has a name."""
    loss: float | None = None
    """Its loss on the data that it was fitted on."""
    _uncertainty: Uncertainty | Deferred | None = None
    _ranges: Mapping[int, tuple[float, float]] = field(default_factory=dict)
    _loss_name: str = "squared"
    _exact: Mapping[str, float] = field(default_factory=dict)
    """The parameters of a template that are exact numbers, and so are not among the constants."""

    @classmethod
    def parse(cls, text: str, columns: Sequence[str] | None = None, *, operators: Sequence[str] = ()) -> "Formula":
        """Reads Python syntax, with `^` accepted for `**`, and keeps the tree as written.

        Any name may stand between backticks. `columns` names the columns of the arrays that the formula will read.
        `operators` may define functions, as in "gauss(x) = exp(-x**2)". Their calls are spelled out.
        """
        if not isinstance(text, str):
            raise TypeError(f"a formula is read from text, not from {type(text).__name__}")
        expression, names = _core.Expression.parse(text, operators)
        if columns is not None:
            columns = tuple(map(str, columns))
            refuse_repeats(columns)
            return cls(expression, Schema(tuple(names)))._under(
                Schema(tuple(dict.fromkeys([*columns, *names])), columns)
            )
        if all(map(NUMBERED.fullmatch, names)):
            return cls(expression.renumbered({place: int(name[1:]) for place, name in enumerate(names)}))
        return cls(expression, Schema(tuple(names)))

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
        """The names that it reads."""
        return tuple(self._names().values())

    @property
    def constants(self) -> Vector:
        """The numbers written with a decimal point or an exponent, and each fitted parameter once, in reading order."""
        values = np.array(self._expression.constants)
        return values[np.unique(ties(self._labels), return_index=True)[1]] if self._labels else values

    @property
    def parameters(self) -> dict[str, float]:
        """The values of the named parameters, after `fit` or a search with a `template`."""
        values = zip(self._labels, self._expression.constants, strict=False)
        return {label: value for label, value in values if label} | dict(self._exact)

    @property
    def standard_errors(self) -> Vector | None:
        """Of the `constants`, after a least-squares fit. It is infinite for one that the data do not determine."""
        return None if self._uncertainty is None else self._uncertainty.known.standard_errors()

    @property
    def correlations(self) -> Vector | None:
        """Between the estimates of the `constants`, after a fit."""
        return None if self._uncertainty is None else self._uncertainty.known.correlations()

    def complexity(self, measure: str = "length", X: Any = None) -> float:
        """One of "length", "visitation_length", "variables", "recursive" and "nonlinearity".

        The order of nonlinearity depends on the range of each column: that in `X`, or else in the training data, or
        else -1 to 1.
        """
        ranges = self._ranges if X is None else self._inputs(X).ranges()
        columns = self._expression.columns
        return self._expression.complexity(measure, {column: ranges.get(column, (-1.0, 1.0)) for column in columns})

    def predict(self, X: Any, n_jobs: int | None = None) -> Vector:
        """Its value on each row, in float64. Where it is undefined that is NaN or infinite, with one warning.

        A long table is shared among `n_jobs` threads, by default every core. The result does not depend on it.
        """
        predictions, is_finite = self._evaluate(X, n_jobs)
        if not is_finite:
            columns, rows = self._inputs(X).columns.values(), np.flatnonzero(~np.isfinite(predictions))
            cause = self._expression.first_fault([values[rows[0]] for values in columns])
            message = f"the formula is not finite on {len(rows)} row(s): in row {rows[0]}, it computes {cause}"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
        return predictions

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        loss: Loss | None = None,
        sigma: Any = None,
        start: Mapping[str, float] | None = None,
    ) -> "Formula":
        """A formula of the same form, with its `constants` refitted from their present values.

        A name that is not a column of `X` is a parameter, as `V` and `K` are in `V*s/(K + s)`. Many starting values
        are tried for each, unless `start` has one. By default the `loss` is squared, unless the formula was fitted
        under one that is not least squares. Only the squared and relative losses give standard errors. With `sigma`,
        the known standard deviation of each target, those do not depend on the scatter of the residuals.
        """
        if loss is None:
            loss = "squared" if self._loss_name in LEAST_SQUARES else self._loss_name
        if callable(loss) or loss == FUNCTION:
            raise ValueError("`loss` must be a name or an expression: a formula is not fitted under a Python function")
        frame, start = read_frame(X, self._schema), start or {}
        form = Form(self._expression, self._schema, self._labels).parameterised(frame, start)
        form = form.adopting(frame, self._schema.target if loss == "logistic" else target_name(y))
        inputs = read_inputs(frame, form.schema, form.expression.columns)
        target, weights = read_vector(y, frame.rows, "y"), read_weights(sample_weight, frame.rows)
        name = describe(loss, target)
        weights = weigh_by_sigma(weights, None if sigma is None else read_sigma(sigma, frame.rows), name)
        observations = Observations.copied([form.expression], inputs.columns, target, weights)
        observations = replace(observations, is_relative=name == "relative", knows_noise=sigma is not None)
        guessed = {label for label in form.labels if label} - {*self._labels, *start}
        if (result := Fit(form.expression, form.labels, observations).under(name, guessed)) is None:
            raise ValueError(f"cannot fit {self}: from its starting values it is not finite on every row")
        fitted, error = result
        uncertainty = Deferred(fitted, form.labels, observations) if name in LEAST_SQUARES else None
        return Formula(fitted, form.schema, form.labels, error, uncertainty, inputs.ranges(), name, self._exact)

    def confidence_interval(self, X: Any, level: float = 0.95) -> tuple[Vector, Vector]:
        """For each row, the bounds on the true value that the uncertainty of the constants leaves."""
        return self._interval(self._inputs(X), level)

    def prediction_interval(
        self, X: Any, level: float = 0.95, sample_weight: Any = None, *, sigma: Any = None
    ) -> tuple[Vector, Vector]:
        """For each row, the bounds on a new measurement.

        Give its weight, or its standard deviation as `sigma`. By default it is a typical measurement of the fit.
        """
        inputs = self._inputs(X)
        if sigma is None:
            weights = read_weights(sample_weight, inputs.rows)
            return self._interval(inputs, level, self._known().typical_weight if weights is None else weights)
        if sample_weight is not None or not self._known().knows_noise:
            raise ValueError("sigma is for a formula that was fitted with sigma, and stands in place of sample_weight")
        return self._interval(inputs, level, read_sigma(sigma, inputs.rows) ** -2)

    def derivative(self, variable: str) -> "Formula":
        """The partial derivative by one of the `variables`, or zero for another column of its table."""
        places = {name: place for place, name in self._names().items()}
        is_column = NUMBERED.fullmatch(variable) if self._schema.names is None else variable in self._schema.names
        if not is_column and variable not in (self._schema.columns or ()):
            raise ValueError(f"the formula has no variable {variable!r}; it reads {list(places)}")
        if variable not in places and (derived := self._schema.derived(variable, places)):
            raise ValueError(f"the formula reads {variable!r} as {derived[0]!r}, so take the derivative by that")
        derivative = self._expression.derivative(places.get(variable, self._expression.width))
        return Formula(derivative, replace(self._schema, target=None))

    def importance(self, X: Any) -> dict[str, float]:
        """For each column that it reads, the share of its variance over the rows of `X` that involves that column."""
        frame = read_frame(X, self._schema)
        sources = {variable: feature.source for variable, feature in self._features(frame.names).items()}
        return total_effects(self._expression, self._inputs(frame), sources)

    def rounded(self, digits: int) -> "Formula":
        """The formula with its constants rounded to so many significant digits. It has no loss until it is refitted."""
        decimals = min(whole_number(digits, "digits", 1), 17) - 1
        values = [float(f"{value:.{decimals}e}") for value in self._expression.constants]
        return replace(self, _expression=self._expression.with_constants(values), loss=None, _uncertainty=None)

    def summary(self) -> str:
        """The formula, and a table of its constants with their standard errors."""
        return summary(self)

    def to_sympy(self) -> "sympy.Expr":
        """In plain symbols with the names of the `variables`. SymPy reorders and simplifies as it builds."""
        from parsimon._export.symbolic import to_sympy

        try:
            return to_sympy(self)
        except RecursionError:
            raise ValueError(f"the formula is {self.depth} deep, which is more than SymPy can take") from None

    def to_latex(self) -> str:
        """Mathematics for amsmath, without delimiters."""
        return typeset.to_latex(self)

    def to_python(self, name: str = "predict") -> str:
        """A module that needs only NumPy, with one function that takes the table."""
        return code.to_python(self, name)

    def to_c(self, name: str = "predict") -> str:
        """A C99 function that takes the `variables` of one row, in that order."""
        return code.to_c(self, name)

    def to_excel(self, *, row: int = 2, cells: Mapping[str, str] | None = None, table: str | None = None) -> str:
        """A spreadsheet formula for one `row` of a sheet that has the table's columns from A on.

        `cells` gives other places, as in `{"mass": "$C$1"}`. With the name of an Excel `table`, it uses column names.
        """
        return sheet.to_excel(self, row, cells or {}, table)

    def to_graphviz(self) -> str:
        """The tree, in the DOT language."""
        return graph.to_graphviz(self)

    def to_json(self) -> str:
        """Everything that it knows, and none of the rows that it was fitted on."""
        return stored.dumps(self._record())

    @classmethod
    def from_json(cls, text: str | bytes) -> "Formula":
        """Of a stored front, this gives the chosen formula."""
        record = stored.loads(text)
        return cls(*(record.formulas[record.chosen] if isinstance(record, stored.FrontRecord) else record))

    def save(self, path: str | PathLike[str]) -> None:
        """Writes `to_json`. If that fails half way, an earlier file stays whole."""
        stored.write(path, self.to_json())

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Formula":
        return cls.from_json(stored.read(path))

    def __str__(self) -> str:
        return self._expression.text(self._names())

    def __repr__(self) -> str:
        return f"Formula.parse({str(self)!r})"

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.to_latex()}$"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Formula) and str(self) == str(other)

    def __getstate__(self) -> tuple[int, dict[str, Any]]:
        return _PICKLE_VERSION, {each.name: getattr(self, each.name) for each in fields(self)}

    def __setstate__(self, state: tuple[int, dict[str, Any]]) -> None:
        if state[0] != _PICKLE_VERSION:
            raise ValueError(f"the pickle has format version {state[0]}, and this parsimon reads {_PICKLE_VERSION}")
        self.__dict__.update(state[1])

    def __hash__(self) -> int:
        return hash(str(self))

    def _record(self) -> stored.FormulaRecord:
        return stored.FormulaRecord(*(getattr(self, each.name) for each in fields(self)))

    def _names(self) -> dict[int, str]:
        return self._schema.names_of(self._expression.columns)

    def _features(self, columns: Collection[str]) -> dict[int, Feature]:
        return self._schema.features_of(self._expression.columns, columns)

    def _inputs(self, X: Any) -> Inputs:
        return read_inputs(X, self._schema, self._expression.columns)

    def _evaluate(self, X: Any, n_jobs: int | None) -> tuple[Vector, bool]:
        """The values, and whether they and the inputs are all finite. If not, `_inputs` refuses those that are not."""
        expression, width = self._on_arrays
        if expression and (result := _core.predict_array(expression, X, width, n_jobs)):
            return result
        return read_inputs(X, self._schema, self._expression.columns, checked=False).evaluate(self._expression, n_jobs)

    @cached_property
    def _on_arrays(self) -> tuple[_core.Expression | None, int | None]:
        """The expression that reads an array as it is, if there is one, and the width that the array must have."""
        if self._schema.names is None:
            return self._expression, None
        places, names = {name: place for place, name in enumerate(self._schema.columns or ())}, self._names()
        if self._schema.columns is None or not all(name in places for name in names.values()):
            return None, None
        return self._expression.renumbered({v: places[name] for v, name in names.items()}), len(self._schema.columns)

    def _under(self, schema: Schema) -> "Formula":
        """The same formula, numbered as in a schema that has all its names."""
        places = {name: place for place, name in enumerate(schema.names or ())}
        numbers = {variable: places[name] for variable, name in self._names().items()}
        return Formula(self._expression.renumbered(numbers), schema, self._labels)

    def _bound_to(self, table: Table) -> _core.Expression:
        """The expression that reads the right columns of `table`."""
        if self._schema.names is None and table.schema.names is None:
            return self._expression
        names = table.schema.names or self._schema.array_columns(table.values.shape[1])
        places = {name: place for place, name in enumerate(names)}
        numbers = {}
        for variable, name in self._names().items():
            name = table.schema.variable(name)
            if (feature := self._schema.require(name, places)).name not in places:
                raise ValueError(f"the formula reads {name!r}, and X has no such column")
            numbers[variable] = places[feature.name]
        return self._expression.renumbered(numbers)

    def _known(self) -> Uncertainty:
        if self._uncertainty is None:
            raise ValueError("the formula has no uncertainty until it is fitted under the squared or the relative loss")
        return self._uncertainty.known

    def _interval(self, inputs: Inputs, level: float, weights: Vector | float | None = None) -> tuple[Vector, Vector]:
        """Of the true value, or with `weights`, of a measurement."""
        return self._known().interval(self._expression, self._labels, inputs, level, weights)
