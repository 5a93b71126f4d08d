"""A formula: a tree, with the names of the columns that it reads and what a fit has learnt about its constants."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from parsimon import _core
from parsimon._arguments import whole_number
from parsimon._export import code, graph, sheet, stored, typeset
from parsimon._features import Feature
from parsimon._fitting import Fit, check_parameters
from parsimon._frame import Frame, refuse_repeats
from parsimon._importance import total_effects
from parsimon._residuals import Observations, blocks, slopes, ties, weigh_by_sigma
from parsimon._schema import NUMBERED, PLAIN, Schema, suggestion
from parsimon._table import (
    Inputs,
    Table,
    Vector,
    finite,
    read_frame,
    read_sigma,
    read_vector,
    read_weights,
    target_name,
)
from parsimon._uncertainty import Deferred, Uncertainty
from parsimon.losses import LEAST_SQUARES, Loss, describe

if TYPE_CHECKING:
    import sympy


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
        """The values that `fit` found for the named parameters."""
        return {label: value for label, value in zip(self._labels, self._expression.constants, strict=False) if label}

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
        frame = read_frame(X, self._schema)
        predictions, is_finite = self._inputs(frame, checked=False).evaluate(self._expression, n_jobs)
        if not is_finite:
            columns, rows = self._inputs(frame).columns.values(), np.flatnonzero(~np.isfinite(predictions))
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
        loss: Loss = "squared",
        sigma: Any = None,
        start: Mapping[str, float] | None = None,
    ) -> "Formula":
        """A formula of the same form, with its `constants` refitted from their present values.

        A name that is not a column of `X` is a parameter, as `V` and `K` are in `V*s/(K + s)`. Many starting values
        are tried for each, unless `start` has one. Only the squared and relative losses give standard errors.
        With `sigma`, the known standard deviation of each target, those do not depend on the scatter of the residuals.
        """
        if callable(loss):
            raise ValueError("a formula is fitted under a named loss or an expression, not under a Python function")
        frame, start = read_frame(X, self._schema), start or {}
        form = self._parameterised(frame, start)._adopting(frame, target_name(y))
        inputs, weights = form._inputs(frame), read_weights(sample_weight, frame.rows)
        target = read_vector(y, frame.rows, "y")
        name = describe(loss, target)
        weights = weigh_by_sigma(weights, None if sigma is None else read_sigma(sigma, frame.rows), name)
        observations = Observations.copied([form._expression], inputs.columns, target, weights)
        observations = replace(observations, is_relative=name == "relative", knows_noise=sigma is not None)
        fit = Fit(form._expression, form._labels, observations)
        guessed = set(form.parameters) - set(self.parameters) - set(start)
        with np.errstate(all="ignore"):
            result = fit.least_squares(guessed) if name in LEAST_SQUARES else fit.under(name, guessed)
        if result is None:
            raise ValueError(f"cannot fit {self}: from its starting values it is not finite on every row")
        uncertainty = Deferred(result[0], form._labels, observations) if name in LEAST_SQUARES else None
        return Formula(result[0], form._schema, form._labels, result[1], uncertainty, inputs.ranges())

    def confidence_interval(self, X: Any, level: float = 0.95) -> tuple[Vector, Vector]:
        """For each row, the bounds on the true value that the uncertainty of the constants leaves."""
        return self._interval(self._inputs(X), level)

    def prediction_interval(self, X: Any, level: float = 0.95, sample_weight: Any = None) -> tuple[Vector, Vector]:
        """For each row, the bounds on a new measurement. By default it has a typical weight of the fit."""
        inputs = self._inputs(X)
        weights = read_weights(sample_weight, inputs.rows)
        return self._interval(inputs, level, self._known().typical_weight if weights is None else weights)

    def derivative(self, variable: str) -> "Formula":
        """The partial derivative by one of the `variables`, or zero for another column of its table."""
        places = {name: place for place, name in self._names().items()}
        is_column = NUMBERED.fullmatch(variable) if self._schema.names is None else variable in self._schema.names
        if not is_column and variable not in (self._schema.columns or ()):
            raise ValueError(f"the formula has no variable {variable!r}; it reads {list(places)}")
        if variable not in places and (derived := [n for n in places if self._schema.feature(n).source == variable]):
            raise ValueError(f"the formula reads {variable!r} as {derived[0]!r}, so take the derivative by that")
        derivative = self._expression.derivative(places.get(variable, self._expression.width))
        return Formula(derivative, replace(self._schema, target=None))

    def importance(self, X: Any) -> dict[str, float]:
        """For each column that it reads, the share of its variance over the rows of `X` that involves that column."""
        frame = read_frame(X, self._schema)
        sources = {variable: feature.source for variable, feature in self._features(frame.places).items()}
        return total_effects(self._expression, self._inputs(frame), sources)

    def rounded(self, digits: int) -> "Formula":
        """The formula with its constants rounded to so many significant digits. It has no loss until it is refitted."""
        decimals = min(whole_number(digits, "digits", 1), 17) - 1
        values = [float(f"{value:.{decimals}e}") for value in self._expression.constants]
        return Formula(self._expression.with_constants(values), self._schema, self._labels, _ranges=self._ranges)

    def summary(self) -> str:
        """The formula, and a table of its constants with their standard errors."""
        from parsimon._display import summary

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
        return stored.dumps("formula", stored.describe(self))

    @classmethod
    def from_json(cls, text: str | bytes) -> "Formula":
        """Of a stored front, this gives the chosen formula."""
        from parsimon.front import Front

        model = stored.loads(text)
        return model[model.chosen] if isinstance(model, Front) else model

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

    def __hash__(self) -> int:
        return hash(str(self))

    def _names(self) -> dict[int, str]:
        return {variable: self._schema.name(variable) for variable in self._expression.columns}

    def _features(self, columns: Mapping[str, int]) -> dict[int, Feature]:
        return {variable: self._schema.require(name, columns) for variable, name in self._names().items()}

    def _inputs(self, X: Any, checked: bool = True) -> Inputs:
        frame, columns = read_frame(X, self._schema), {}
        for variable, feature in self._features(frame.places).items():
            values = feature.values(frame[feature.source], self._schema.levels)
            columns[variable] = finite(values, f"column {feature.source!r}") if checked else values
        return Inputs(columns, frame.rows)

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
        features = self._features(places)
        if derived := [feature for feature in features.values() if feature.name not in places]:
            raise ValueError(f"the formula reads {derived[0].name!r}, and X has no such column")
        return self._expression.renumbered({variable: places[feature.name] for variable, feature in features.items()})

    def _parameterised(self, frame: Frame, start: Mapping[str, float]) -> "Formula":
        """The formula with a labelled constant for each name that is in `start`, or is new and not in `frame`."""
        names = self._names()
        unknown = [
            name
            for name in names.values()
            if name not in start
            and self._schema.find(name, frame.places) is None
            and self._schema.feature(name).source not in (self._schema.columns or ())
        ]
        unread = [name for name in frame.names if name not in names.values()]
        check_parameters(unknown, unread, start, [*names.values(), *self.parameters])
        free = {variable: name for variable, name in names.items() if name in start or name in unknown}
        if not free and not start:
            return self
        earlier = iter(self._labels)
        labels = tuple(
            next(earlier, None) if kind == "constant" else free[detail]
            for kind, detail in self._expression.tokens()
            if kind == "constant" or (kind == "variable" and detail in free)
        )
        expression = self._expression.with_values(dict.fromkeys(free, 1.0))
        values = [start.get(label or "", value) for label, value in zip(labels, expression.constants, strict=True)]
        return Formula(expression.with_constants(values), self._schema, labels)

    def _adopting(self, frame: Frame, target: str | None) -> "Formula":
        """The formula that knows `frame` as its table, and reads its columns under their own names."""
        features = self._features(frame.places)
        if self._schema.names is None and frame.names == tuple(PLAIN.array_columns(len(frame.names))):
            return Formula(self._expression, Schema(target=target), self._labels)
        ordered = sorted(set(features.values()), key=lambda feature: (frame.places[feature.source], feature.name))
        schema = Schema.learnt(frame, ordered)
        schema = replace(schema, levels={**schema.levels, **self._schema.levels}, target=target)
        for feature in ordered:
            if feature.level is not None and feature.level not in (known := schema.levels[feature.source]):
                raise ValueError(
                    f"column {feature.source!r} is never {feature.level!r}; {suggestion(feature.level, known)}"
                )
        numbers = {variable: ordered.index(feature) for variable, feature in features.items()}
        return Formula(self._expression.renumbered(numbers), schema, self._labels)

    def _known(self) -> Uncertainty:
        if self._uncertainty is None:
            raise ValueError("the formula has no uncertainty until it is fitted under the squared or the relative loss")
        return self._uncertainty.known

    def _interval(self, inputs: Inputs, level: float, weights: Vector | float | None = None) -> tuple[Vector, Vector]:
        """Of the true value, or with `weights`, of a measurement."""
        if not 0 < level < 1:
            raise ValueError(f"level must be between 0 and 1, such as 0.95, not {level!r}")
        uncertainty, values = self._known(), inputs.evaluate(self._expression)[0]
        scatter, margins = np.zeros(inputs.rows), np.empty(inputs.rows)
        with np.errstate(all="ignore"):
            if weights is not None:
                scatter += (np.abs(values) if uncertainty.is_relative else 1) / np.sqrt(weights)
            for rows in blocks(inputs.rows):
                jacobian = slopes(self._expression, self._labels, inputs.take(rows))
                margins[rows] = uncertainty.margins(jacobian, scatter[rows], level)
            return values - margins, values + margins
