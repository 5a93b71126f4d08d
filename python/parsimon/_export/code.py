"""Functions in Python and C."""

import json
from typing import TYPE_CHECKING

from parsimon._data.schema import Schema
from parsimon._export.names import function_name, identifiers

if TYPE_CHECKING:
    from parsimon.formula import Formula


def to_python(formula: "Formula", name: str) -> str:
    names = formula._names()
    variables = identifiers(names)
    *parts, result = formula._expression.export("numpy", variables)
    lines = [f"{variables[variable]} = {_column(name, formula._schema)}" for variable, name in names.items()]
    lines += [f"part{number} = {part}" for number, part in enumerate(parts, 1)]
    rows = "len([*X.values()][0] if isinstance(X, dict) else X)"
    lines.append(f"return {result}" if names else f"return np.full({rows}, {result}, float)")
    return f"import numpy as np\n\n\ndef {function_name(name)}(X):\n" + "".join(f"    {line}\n" for line in lines)


def _column(name: str, schema: Schema) -> str:
    """Code that reads a variable from X, as `predict` does."""
    if schema.names is None:
        columns = "getattr(X, 'columns', X if isinstance(X, dict) else ())"
        return f"np.asarray(X[{name!r}] if {name!r} in {columns} else np.asarray(X)[:, {name[1:]}], float)"
    feature = schema.feature(name)
    label = schema.numbers.get(feature.source, feature.source)
    if feature.level is not None:
        # pandas and polars write 2.0 where the name of a level has 2.
        texts = [feature.level, f"{feature.level}.0"] if feature.level.lstrip("-").isdigit() else [feature.level]
        return f"np.isin(np.asarray(X[{label!r}]).astype(str), {texts!r}).astype(float)"
    if feature.unit is None:
        return f"np.asarray(X[{label!r}], float)"
    unit = f"np.timedelta64(1, {'D' if feature.unit == 'days' else 's'!r})"
    if feature.origin is None:
        return f"np.asarray(X[{label!r}], 'timedelta64[ns]')/{unit}"
    return f"(np.asarray(X[{label!r}], 'datetime64[us]') - np.datetime64({feature.origin!r}))/{unit}"


def to_c(formula: "Formula", name: str) -> str:
    names = formula._names()
    variables = identifiers(names)
    *parts, result = formula._expression.export("c", variables)
    # As JSON a name is one line of ASCII, and its closing quote keeps a backslash from continuing the comment.
    notes = [f"// {variables[v]}: {json.dumps(column)}" for v, column in names.items() if variables[v] != column]
    arguments = ", ".join(f"double {variable}" for variable in variables.values()) or "void"
    body = [f"    const double part{number} = {part};" for number, part in enumerate(parts, 1)]
    head = f"double {function_name(name)}({arguments}) {{"
    return "\n".join(["#include <math.h>", "", *notes, head, *body, f"    return {result};", "}", ""])
