"""Grammars whose primitives are Python objects."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import islice
from numbers import Integral
from typing import Any, Self

from parsimon._core import gp as core

MAX_PRIMITIVES = 10_000
MAX_ARITY = 1000
MAX_CHOICES = 1_000_000

_NAME = re.compile(r"[^\s(),]([^(),]*[^\s(),])?")
_CALL = re.compile(r"(\w+) ?\( ?(<[\w-]+>( ?, ?<[\w-]+>)*)? ?\)")
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")


@dataclass(frozen=True)
class Function:
    """A function node. `inputs` is its arity, or the type of each argument; a type is any hashable object.

    A `lazy` function is given its arguments as functions of nothing, and calls those that it wants, as often as it
    wants. With no inputs, it is an action: a terminal that is called each time that it is reached.
    """

    function: Callable[..., Any] | None
    inputs: int | Sequence[Hashable]
    output: Hashable = None
    _: KW_ONLY
    name: str | None = None
    lazy: bool = False
    weight: float = 1.0


@dataclass(frozen=True)
class Input:
    """An argument of the program. A program takes its inputs in the order in which the grammar lists them."""

    name: str
    output: Hashable = None
    _: KW_ONLY
    weight: float = 1.0


@dataclass(frozen=True)
class Terminal:
    """A fixed value."""

    value: Any
    output: Hashable = None
    _: KW_ONLY
    name: str | None = None
    weight: float = 1.0


@dataclass(frozen=True, kw_only=True)
class Constant:
    """An ephemeral constant: each node draws its own number, uniformly from `low` to `high` or among `values`."""

    low: float = -1.0
    high: float = 1.0
    values: Sequence[float] | None = None
    output: Hashable = None
    weight: float = 1.0


Primitive = Function | Input | Terminal | Constant


class Grammar:
    """A set of primitives. `output` is the type of a whole program, and of whatever does not state its own."""

    _signs: Sequence[float] = ()

    def __init__(self, primitives: Iterable[Primitive], output: Hashable = "value") -> None:
        self._build(tuple(islice(primitives, MAX_PRIMITIVES + 1)), output, None, [])

    def _build(
        self, primitives: tuple[Primitive, ...], output: Hashable, inputs: list[str] | None, pieces: list[list[str]]
    ) -> None:
        if len(primitives) > MAX_PRIMITIVES:
            raise ValueError(f"a grammar may have at most {MAX_PRIMITIVES} primitives")
        if inputs is None:
            inputs = list(dict.fromkeys(primitive.name for primitive in primitives if isinstance(primitive, Input)))
        self.primitives, self.output, self.inputs, self._pieces = primitives, output, inputs, pieces
        types: dict[Hashable, int] = {output: 0}
        entries = [_entry(place, primitive, types, inputs) for place, primitive in enumerate(primitives)]
        names = [getattr(kind, "__name__", str(kind)) for kind in types]
        for (name, kind), count in Counter((entry["name"], entry["output"]) for entry in entries).items():
            if count > 1:
                raise ValueError(f"{count} primitives of type `{names[kind]}` are named `{name}`; text needs one")
        self._language = core.Language(names, entries, len(inputs), pieces)

    @classmethod
    def from_bnf(
        cls,
        text: str,
        meanings: Mapping[str, Any] | None = None,
        *,
        inputs: Sequence[str] = (),
        lazy: Collection[str] = (),
    ) -> Self:
        """Reads rules such as `<tree> ::= leaf | split(<test>, <tree>, <tree>)`. The first rule is the root.

        `program.sentence` is the text that a program derives. To call programs as well, give each alternative a
        meaning, under its function's name or its whole text: a function of its nonterminals, or a value. Numbers,
        `inputs` and lone nonterminals need none. `lazy` names the functions that take their arguments unevaluated.
        """
        meanings, productions = dict(meanings or {}), core.parse_bnf(text)
        primitives: list[Primitive] = []
        keys, names = set(), Counter[tuple[str, str]]()
        for output, arguments, pieces in productions:
            whole = pieces[0] + "".join(f"<{kind}>{piece}" for kind, piece in zip(arguments, pieces[1:], strict=True))
            call = _CALL.fullmatch(whole)
            key = call[1] if call and whole not in meanings else whole
            keys.add(key)
            name = call[1] if call else whole if _NAME.fullmatch(whole) and not arguments else output
            names[output, name] += 1
            name += f"#{names[output, name]}" if names[output, name] > 1 else ""
            if whole in inputs:
                primitives.append(Input(name, output))
            elif key in meanings and not (arguments or call):
                primitives.append(Terminal(meanings[key], output, name=name))
            elif _NUMBER.fullmatch(whole):
                primitives.append(
                    Terminal(int(whole) if whole.lstrip("+-").isdigit() else float(whole), output, name=name)
                )
            else:
                function = meanings.get(key, _identity if pieces == ["", ""] else None)
                primitives.append(Function(function, arguments, output, name=name, lazy=key in lazy))
        if unused := sorted({*meanings, *lazy} - keys):
            raise ValueError(f"the grammar has no alternative {unused[0]!r}")
        grammar = cls.__new__(cls)
        grammar._build(tuple(primitives), productions[0][0], list(inputs), [pieces for *_, pieces in productions])
        return grammar

    def parse(self, text: str) -> core.Program:
        """Reads nested calls, such as `add(x, 1.5)`, or a sentence of a grammar from BNF."""
        return core.Program(self, text)

    @property
    def _owner(self) -> Self:
        return self

    def __getstate__(self) -> tuple[Any, ...]:
        return self.primitives, self.output, self.inputs, self._pieces

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._build(*state)


def _identity(value: Any) -> Any:
    return value


def _argument_types(name: str, inputs: Any) -> Sequence[Hashable]:
    if isinstance(inputs, Integral) and 0 <= int(inputs) <= MAX_ARITY:
        return [None] * int(inputs)
    if isinstance(inputs, Collection) and not isinstance(inputs, str) and len(inputs) <= MAX_ARITY:
        return list(inputs)
    raise ValueError(f"the inputs of `{name}` must be a list of types, or a whole number from 0 to {MAX_ARITY}")


def _entry(place: int, primitive: Primitive, types: dict[Hashable, int], inputs: list[str]) -> dict[str, Any]:
    """Describes a primitive to the core, and numbers the types that are new."""
    arguments: Sequence[Hashable] = ()
    payload: Any
    match primitive:
        case Function(function, arity):
            name = primitive.name or getattr(function, "__name__", "<lambda>")
            if name == "<lambda>" or not (function is None or callable(function)):
                raise ValueError(f"primitive {place} needs a callable with a name; give a lambda one with name=")
            arguments = _argument_types(name, arity)
            kind, payload = "none" if function is None else "lazy" if primitive.lazy else "function", function
        case Input(name):
            kind, payload = "input", inputs.index(name.partition("#")[0] if name not in inputs else name)
        case Terminal(value):
            name, kind, payload = primitive.name or str(value), "value", value
        case Constant(values=None):
            name, kind, payload = "constant", "range", (primitive.low, primitive.high)
        case Constant(values=values) if values is not None and len(values) <= MAX_CHOICES:
            is_whole = all(isinstance(value, Integral) for value in values)
            name, kind, payload = "constant", "ints" if is_whole else "floats", list(dict.fromkeys(values))
        case _:
            wanted = f"a Function, an Input, a Terminal, or a Constant of at most {MAX_CHOICES} values"
            raise TypeError(f"primitive {place} must be {wanted}, not this {type(primitive).__name__}")
    if not _NAME.fullmatch(name):
        raise ValueError(f"primitive {place} is named {name!r}; a name has no brackets, commas or outer blanks")
    output, *numbers = (0 if it is None else types.setdefault(it, len(types)) for it in [primitive.output, *arguments])
    return {
        "name": name,
        "output": output,
        "inputs": numbers,
        "weight": primitive.weight,
        "kind": kind,
        "payload": payload,
    }
