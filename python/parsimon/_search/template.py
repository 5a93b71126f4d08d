"""A template's text, as the core reads it."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from parsimon import _core
from parsimon._data.schema import NUMBERED, nearest, suggestion

_NAME = re.compile(r"`(?P<quoted>[^`]*)`|(?<![\w.])(?P<plain>[^\W\d]\w*)(?P<call>\s*\()?")
_FUNCTIONS = {
    name
    for module in (math, np)
    for name, value in vars(module).items()
    if isinstance(value, np.ufunc | type(math.sin))
}


def read_template(text: Any, variables: Mapping[str, Sequence[str]], operators: Sequence[str]) -> str:
    """With each column of dates or categories written as the variables that it gives.

    Refuses a mistyped column, which would pass for a parameter, and a missing function, for a hole.
    """
    if not isinstance(text, str):
        raise ValueError(f'template must be text such as "f(x0)*exp(-g(x1)/T)", not {text!r}')
    defined = {operator.partition("(")[0].strip() for operator in operators}

    def checked(match: re.Match[str]) -> str:
        name = match["plain"] or match["quoted"]
        if match["call"]:
            if name not in defined and not _is_operator(name):
                _refuse_function(name)
        elif name in variables:
            if list(variables[name]) != [name]:
                return ", ".join(_core.Expression("x0").text({0: each}) for each in variables[name])
        # The core reads the escapes in a quoted name.
        elif "\\u{" not in name and (match["quoted"] or _is_like_a_column(name, list(variables))):
            fault = "which is no column, and too like one to be a parameter"
            raise ValueError(f"the template reads {name!r}, {fault}; {suggestion(name, variables)}")
        return match[0]

    return _NAME.sub(checked, text)


def _is_like_a_column(name: str, names: Sequence[str]) -> bool:
    return bool(NUMBERED.fullmatch(name.lower()) or (len(name) > 2 and nearest(name, names, 0.75)))


def _refuse_function(name: str) -> None:
    if len(name) > 2 and nearest(name, _FUNCTIONS, 0.9) is not None:
        advice = "define it in `operators`, or give the hole another name"
        raise ValueError(f"the template calls {name!r}, which is no operator: {advice}")


def _is_operator(name: str) -> bool:
    return _parses(f"{name}(1)") or _parses(f"{name}(1, 1)")


def _parses(text: str) -> bool:
    try:
        _core.Expression.parse(text, ())
    except ValueError:
        return False
    return True
