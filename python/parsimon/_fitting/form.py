"""A formula made ready to fit to a table: which of its names are parameters, and which columns it reads."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from parsimon import _core
from parsimon._data.features import Feature, features_of
from parsimon._data.frame import Frame
from parsimon._data.schema import NUMBERED, PLAIN, Schema, nearest, suggestion


@dataclass(frozen=True)
class Form:
    expression: _core.Expression
    schema: Schema
    labels: tuple[str | None, ...]

    def parameterised(self, frame: Frame, start: Mapping[str, float]) -> "Form":
        """With a labelled constant for each name that is in `start`, or is new and not in `frame`."""
        schema, names = self.schema, self.schema.names_of(self.expression.columns)
        if strangers := [name for name in start if name not in (*names.values(), *self.labels)]:
            raise ValueError(f"start has a value for {strangers[0]!r}, which is not a name in the formula")
        unknown = [
            name
            for name in names.values()
            if name not in start
            and schema.find(name, frame.names) is None
            and schema.feature(name).source not in (schema.columns or ())
        ]
        if not unknown and not start:
            return self
        _refuse_slips(unknown, [name for name in frame.names if name not in names.values()])
        free = {variable: name for variable, name in names.items() if name in start or name in unknown}
        earlier = iter(self.labels)
        labels = tuple(
            next(earlier, None) if kind == "constant" else free[detail]
            for kind, detail in self.expression.tokens()
            if kind == "constant" or (kind == "variable" and detail in free)
        )
        expression = self.expression.with_values(dict.fromkeys(free, 1.0))
        values = [start.get(label or "", value) for label, value in zip(labels, expression.constants, strict=True)]
        return Form(expression.with_constants(values), schema, labels)

    def adopting(self, frame: Frame, target: str | None) -> "Form":
        """The form that knows `frame` as its table, and reads its columns under their own names."""
        if self.schema.names is None and tuple(frame.names) == PLAIN.array_columns(len(frame.names)):
            return Form(self.expression, Schema(target=target), self.labels)
        found = self.schema.features_of(self.expression.columns, frame.names)
        features = {variable: _timed(feature, frame) for variable, feature in found.items()}
        places = {name: place for place, name in enumerate(frame.names)}
        ordered = sorted(set(features.values()), key=lambda feature: (places[feature.source], feature.name))
        schema = Schema.learnt(frame, ordered)
        schema = replace(schema, levels={**schema.levels, **self.schema.levels}, target=target)
        for feature in ordered:
            if feature.level is not None and feature.level not in (known := schema.levels[feature.source]):
                hint = suggestion(feature.level, known)
                raise ValueError(f"column {feature.source!r} is never {feature.level!r}; {hint}")
        numbers = {variable: ordered.index(feature) for variable, feature in features.items()}
        return Form(self.expression.renumbered(numbers), schema, self.labels)


def _timed(feature: Feature, frame: Frame) -> Feature:
    """The plain name of a column of dates or durations stands for the variable that a search would make of it."""
    offered = features_of(feature.source, frame[feature.source]) if feature.name == feature.source else []
    return next((time for time in offered if time.unit is not None), feature)


def _refuse_slips(unknown: list[str], unread: list[str]) -> None:
    """A mistyped column would silently become a parameter."""
    for name in unknown:
        if NUMBERED.fullmatch(name):
            raise ValueError(f"the formula reads {name!r}, and X has no such column")
        if len(name) > 2 and (near := nearest(name, unread, cutoff=0.75)):
            advice = f"If it is a parameter, pass start={{{name!r}: 1.0}}"
            raise ValueError(f"X has no column {name!r}; did you mean {near!r}? {advice}")
