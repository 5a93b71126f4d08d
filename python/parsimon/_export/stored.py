"""Formulas and fronts as JSON. Floats come back exactly; one that is not finite is stored as null."""

import json
import math
import os
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from parsimon import _core
from parsimon._data.schema import NUMBERED, Schema
from parsimon._data.table import Vector
from parsimon._fitting.residuals import ties
from parsimon._fitting.uncertainty import Deferred, Uncertainty

VERSION = 1
"""Raise it whenever a field goes or its meaning changes. A new field has a default, for the files that lack it."""

T = TypeVar("T")


class FormulaRecord(NamedTuple):
    """The fields of a `Formula`, in its order."""

    expression: _core.Expression
    schema: Schema
    labels: tuple[str | None, ...]
    loss: float | None
    uncertainty: Uncertainty | Deferred | None
    ranges: Mapping[int, tuple[float, float]]
    loss_name: str
    exact: Mapping[str, float]


class FrontRecord(NamedTuple):
    """The fields of a `Front`, in its order."""

    formulas: tuple[FormulaRecord, ...]
    complexities: Vector
    description_lengths: Vector
    measure: str
    loss: str
    rows: int
    chosen: int


def dumps(record: FormulaRecord | FrontRecord) -> str:
    if isinstance(record, FrontRecord):
        document = {"format": "parsimon front", "version": VERSION} | _describe_front(record)
    else:
        document = {"format": "parsimon formula", "version": VERSION} | _describe(record)
    return json.dumps(document, indent=1, allow_nan=False) + "\n"


def loads(text: str | bytes) -> FormulaRecord | FrontRecord:
    try:
        document = json.loads(text)
        is_front = {"parsimon formula": False, "parsimon front": True}[document["format"]]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ValueError("this is not a model that parsimon saved, or only part of one") from None
    if document.get("version") != VERSION:
        raise ValueError(f"the model has format version {document.get('version')!r}, and this parsimon reads {VERSION}")
    try:
        return _restore_front(document) if is_front else _restore(document)
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"the model is damaged: {cause}") from None


def read(path: str | PathLike[str]) -> bytes:
    return Path(path).read_bytes()


def write(path: str | PathLike[str], text: str) -> None:
    """Replaces a file in one step, so that it is always whole."""
    if Path(path).exists() and not Path(path).is_file():
        Path(path).write_text(text, "utf-8")
        return
    target = Path(path).resolve()
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}")
    try:
        with draft.open("x", encoding="utf-8") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def _describe(formula: FormulaRecord) -> dict[str, Any]:
    schema, names = formula.schema, formula.schema.names_of(formula.expression.columns)
    uncertainty = formula.uncertainty and formula.uncertainty.known
    return {
        "formula": formula.expression.text(names),
        "target": schema.target,
        "variables": schema.names and list(names.values()),
        "columns": schema.columns,
        "numbered_columns": schema.numbers,
        "categories": schema.levels,
        "ranges": {name: formula.ranges[place] for place, name in names.items() if place in formula.ranges},
        "parameters": formula.labels,
        "exact_parameters": {name: _finite(value) for name, value in formula.exact.items()},
        "is_fitted": formula.loss is not None,
        "loss": _finite(formula.loss),
        "loss_name": formula.loss_name,
        "uncertainty": uncertainty
        and {
            "covariance_root": np.nan_to_num(uncertainty.root).tolist(),
            "undetermined": uncertainty.undetermined.tolist(),
            "noise": _finite(uncertainty.noise),
            "degrees_of_freedom": uncertainty.freedom,
            "typical_weight": uncertainty.typical_weight,
            "is_relative": uncertainty.is_relative,
        },
    }


def _describe_front(front: FrontRecord) -> dict[str, Any]:
    return {
        "chosen": front.chosen,
        "measure": front.measure,
        "loss": front.loss,
        "rows": front.rows,
        "complexities": list(map(_finite, front.complexities)),
        "description_lengths": list(map(_finite, front.description_lengths)),
        "formulas": list(map(_describe, front.formulas)),
    }


def _restore(fields: dict[str, Any]) -> FormulaRecord:
    expression, names = _core.Expression.parse(_typed(fields["formula"], str), ())
    schema = Schema(
        None if fields["variables"] is None else _texts(fields["variables"]),
        None if fields["columns"] is None else _texts(fields["columns"]),
        {name: _typed(number, int) for name, number in _typed(fields["numbered_columns"], dict).items()},
        {name: _texts(levels) for name, levels in _typed(fields["categories"], dict).items()},
        None if fields["target"] is None else _typed(fields["target"], str),
    )
    if not (all(map(NUMBERED.fullmatch, names)) if schema.names is None else set(names) == set(schema.names)):
        raise ValueError("its variables are not those of its formula")
    places = (
        {name: int(name[1:]) for name in names}
        if schema.names is None
        else {name: place for place, name in enumerate(schema.names)}
    )
    labels = tuple(None if label is None else _typed(label, str) for label in _typed(fields["parameters"], list))
    if labels and len(labels) != len(expression.constants):
        raise ValueError("its parameters do not match its constants")
    constants = len(set(ties(labels)) if labels else expression.constants)
    return FormulaRecord(
        expression.renumbered({variable: places[name] for variable, name in enumerate(names)}),
        schema,
        labels,
        _real(fields["loss"]) if fields["is_fitted"] else None,
        None if fields["uncertainty"] is None else _restore_uncertainty(fields["uncertainty"], constants),
        {places[name]: (_number(low), _number(high)) for name, (low, high) in _typed(fields["ranges"], dict).items()},
        _typed(fields.get("loss_name", "squared"), str),
        {name: _real(value) for name, value in _typed(fields.get("exact_parameters", {}), dict).items()},
    )


def _restore_uncertainty(fields: dict[str, Any], constants: int) -> Uncertainty:
    root = np.array(fields["covariance_root"] or np.empty((0, 0)), float)
    undetermined = np.array(fields["undetermined"], bool)
    if root.ndim != 2 or len(root) != constants or undetermined.shape != (constants,):
        raise ValueError("its uncertainty does not match its constants")
    freedom, is_relative = int(_number(_typed(fields["degrees_of_freedom"], int))), _typed(fields["is_relative"], bool)
    return Uncertainty(
        root, undetermined, _real(fields["noise"]), freedom, _number(fields["typical_weight"]), is_relative
    )


def _restore_front(fields: dict[str, Any]) -> FrontRecord:
    formulas = tuple(map(_restore, _typed(fields["formulas"], list)))
    complexities, lengths = (np.array(list(map(_real, fields[key]))) for key in ("complexities", "description_lengths"))
    if not 0 <= _typed(fields["chosen"], int) < len(formulas) == len(complexities) == len(lengths):
        raise ValueError("its choice or its columns do not match its formulas")
    is_fitted = all(formula.loss is not None for formula in formulas)
    if not (_typed(fields["loss"], str).isprintable() and _typed(fields["measure"], str).isidentifier() and is_fitted):
        raise ValueError("its loss or its measure is unknown")
    rows = _typed(fields["rows"], int)
    return FrontRecord(formulas, complexities, lengths, fields["measure"], fields["loss"], rows, fields["chosen"])


def _finite(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None


def _real(value: Any) -> float:
    return math.inf if value is None else float(value if type(value) is int else _typed(value, float))


def _number(value: Any) -> float:
    if not math.isfinite(number := _real(value)):
        raise ValueError(f"it has {number} where a finite number belongs")
    return number


def _typed(value: Any, kind: type[T]) -> T:
    if type(value) is not kind:
        raise TypeError(f"it has a {type(value).__name__} where a {kind.__name__} belongs")
    return value


def _texts(values: Any) -> tuple[str, ...]:
    return tuple(_typed(value, str) for value in _typed(values, list))
