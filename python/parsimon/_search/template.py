"""A template: its text as the core reads it, and the values of its parameters in a formula that fills it."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from parsimon import _core
from parsimon._data.schema import NUMBERED, nearest, suggestion
from parsimon._data.table import Inputs

_NAME = re.compile(r"`(?P<quoted>[^`]*)`|(?<![\w.])(?P<plain>[^\W\d]\w*)(?P<call>\s*\()?")
_COLUMNS_IN_A_CALL = r"\((?:`[^`]*`|[^()`])*\)"
_FUNCTIONS = {
    name
    for module in (math, np)
    for name, value in vars(module).items()
    if isinstance(value, np.ufunc | type(math.sin))
}
_LEAVES = ("variable", "constant", "literal", "pi")

Token = tuple[str, Any]


@dataclass(frozen=True)
class Template:
    text: str
    """With each column of dates or categories written as the variables that it gives."""
    holes: frozenset[str]
    columns: frozenset[str]
    operators: Sequence[str]

    @classmethod
    def read(cls, text: Any, variables: Mapping[str, Sequence[str]], operators: Sequence[str]) -> "Template":
        """Refuses a mistyped column, which would pass for a parameter, and a missing function, for a hole."""
        if not isinstance(text, str):
            raise ValueError(f'template must be text such as "f(x0)*exp(-g(x1)/T)", not {text!r}')
        defined, holes = {operator.partition("(")[0].strip() for operator in operators}, set()

        def checked(match: re.Match[str]) -> str:
            name = match["plain"] or match["quoted"]
            if match["call"]:
                if name not in defined and not _is_operator(name):
                    _refuse_function(name)
                    holes.add(name)
            elif name in variables:
                if list(variables[name]) != [name]:
                    return ", ".join(_core.Expression("x0").text({0: each}) for each in variables[name])
            # The core reads the escapes in a quoted name.
            elif "\\u{" not in name and (match["quoted"] or _is_like_a_column(name, list(variables))):
                fault = "which is no column, and too like one to be a parameter"
                raise ValueError(f"the template reads {name!r}, {fault}; {suggestion(name, variables)}")
            return match[0]

        return cls(_NAME.sub(checked, text), frozenset(holes), frozenset(variables), operators)

    def parameters_in(self, expression: _core.Expression) -> tuple[tuple[str | None, ...], dict[str, float]]:
        """For each free constant the parameter that it is, and the values of those that became exact numbers."""
        calls = [rf"{re.escape(hole)}\s*{_COLUMNS_IN_A_CALL}" for hole in self.holes]
        text = re.sub(rf"(`[^`]*`)|(?<![\w.])(?:{'|'.join(calls) or '(?!)'})", lambda found: found[1] or "0", self.text)
        skeleton, names = _core.Expression.parse(text, self.operators)
        tokens, labels, exact = iter(expression.tokens()), [], {}
        for kind, detail in skeleton.tokens():
            if kind not in _LEAVES:
                next(tokens)
                continue
            content = list(_subtree(tokens))
            name = names[detail] if kind == "variable" and names[detail] not in self.columns else None
            is_free = content[0][0] == "constant"
            labels += [name if is_free else None for kind, _ in content if kind == "constant"]
            if name is not None and not is_free:
                exact[name] = float(Inputs({}, 1).evaluate(_core.Expression(_as_calls(iter(content))))[0][0])
        return tuple(labels) if any(labels) else (), exact


def _subtree(tokens: Iterator[Token]) -> Iterator[Token]:
    waiting = 1
    while waiting:
        yield (token := next(tokens))
        waiting += -1 if token[0] in _LEAVES else token[1] - 1


def _as_calls(tokens: Iterator[Token]) -> str:
    kind, detail = next(tokens)
    if kind in _LEAVES:
        return "pi" if kind == "pi" else repr(detail)
    return f"{kind}({', '.join(_as_calls(tokens) for _ in range(detail))})"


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
