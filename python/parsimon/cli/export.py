"""`parsimon export`."""

from argparse import Namespace
from dataclasses import replace

from parsimon._export import stored
from parsimon.formula import Formula
from parsimon.front import Front, read_model


def run(options: Namespace) -> None:
    model, formula = load(options)
    if options.digits is not None:
        formula = formula.rounded(options.digits)
    match options.to:
        case "latex-table":
            if not isinstance(model, Front) or options.digits is not None:
                raise ValueError(
                    "latex-table lists a whole front as it was fitted: it needs one, and takes no --digits"
                )
            text = model.to_latex()
        case "text":
            text = str(formula)
        case "excel":
            text = formula.to_excel(row=options.row)
        case "sympy":
            from sympy import srepr

            text = srepr(formula.to_sympy())
        case language:
            text = getattr(formula, f"to_{language}")()
    print(text.rstrip("\n"))


def load(options: Namespace) -> tuple[Formula | Front, Formula]:
    """The stored model, and the formula of it that the options ask for."""
    try:
        model = read_model(stored.read(options.model))
    except ValueError as error:
        raise ValueError(f"{options.model}: {error}") from None
    if isinstance(model, Formula):
        if options.index is not None:
            raise ValueError(f"{options.model} holds one formula, so --index does not apply")
        return model, model
    front = model if options.index is None else replace(model, chosen=model.index_by(options.index))
    return front, front[front.chosen]
