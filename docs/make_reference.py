"""Writes reference.md from the docstrings. A test checks that the page is current."""

import inspect
import re
from dataclasses import fields
from pathlib import Path

import parsimon
from parsimon import datasets, gp, plot
from parsimon._search.parameters import Parameters

PAGE = Path(__file__).with_name("reference.md")
HEAD = """# Reference

Every public name. `help()` on any of them shows the same text, and `python docs/make_reference.py` writes this page.
"""
SHARED = {field.name: field.default for field in fields(Parameters)}


def signature(name, thing):
    """Without annotations, and with the estimators' shared parameters as `...` unless their default differs."""
    try:
        parameters = list(inspect.signature(thing).parameters.values())
    except (TypeError, ValueError):
        return name
    if parameters and parameters[0].name[0] == "_":
        return name
    shares = inspect.isclass(thing) and issubclass(thing, Parameters)
    own = [
        each.replace(annotation=each.empty)
        for each in parameters
        if each.name != "self" and each.name[0] != "_" and not (shares and SHARED.get(each.name, ...) == each.default)
    ]
    text = re.sub(r"<[^<>]*>", "...", str(inspect.Signature(own)))
    return name + (f"{text[:-1]}{', ' * bool(own)}...)" if shares else text)


def prose(thing):
    text = inspect.cleandoc(thing.__doc__ or "")
    text = text.replace(inspect.cleandoc(Parameters.__doc__), "") if thing is not Parameters else text
    text = re.sub(r"^\w+\n-+$", "", "" if text.startswith(f"{getattr(thing, '__name__', '')}(") else text, flags=re.M)
    return re.sub(r"\n{3,}", "\n\n", re.sub(r"^([\w, ]+) : ", r"- `\1`: ", text, flags=re.M)).strip()


def members(kind):
    owners = [base for base in reversed(kind.__mro__) if base.__module__.startswith("parsimon")]
    found = {name: value for base in owners for name, value in vars(base).items() if name[0] != "_"}
    # PyO3 lists a class's properties in another order in each process.
    for name, value in sorted(found.items(), key=lambda item: item[0] if inspect.isgetsetdescriptor(item[1]) else ""):
        if inspect.isroutine(value) and not name.startswith("set_"):
            yield f"- `{signature(name, getattr(kind, name))}` {' '.join(prose(getattr(kind, name)).split())}".rstrip()
        elif isinstance(value, property) or inspect.isgetsetdescriptor(value):
            yield f"- `{name}` {' '.join(prose(value).split())}".rstrip()


def entries(module):
    defined = [name for name, thing in vars(module).items() if getattr(thing, "__module__", "") == module.__name__]
    for name in sorted(getattr(module, "__all__", defined), key=str.casefold):
        if name[0] != "_" and not inspect.ismodule(thing := getattr(module, name)):
            listed = "\n".join(members(thing)) if inspect.isclass(thing) else ""
            yield from filter(None, [f"### `{signature(name, thing)}`", prose(thing), listed])


def page():
    parts = [HEAD.strip(), "## The parameters of every estimator", prose(Parameters)]
    for module in parsimon, plot, datasets, gp, gp.plot:
        parts += [f"## `{module.__name__}`", *entries(module)]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
