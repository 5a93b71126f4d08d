"""What the command takes."""

from argparse import Action, ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any, NoReturn

from parsimon._export.names import visible

FORMATS = ("text", "latex", "latex-table", "python", "c", "excel", "sympy", "graphviz", "json")


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {visible(message)}\n")


class _Version(Action):
    """Reading a package's metadata is slow enough to put off until it is asked for."""

    def __call__(self, parser: ArgumentParser, *_: Any) -> None:
        from importlib.metadata import version

        print(f"parsimon {version('parsimon')}")
        parser.exit()


def parser() -> ArgumentParser:
    root = _Parser(prog="parsimon", description="Finds short formulas that explain a column of a table.")
    root.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = root.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str) -> ArgumentParser:
        return commands.add_parser(name, help=purpose, description=f"{purpose.capitalize()}.")

    fit = command("fit", "search for formulas, and print them")
    _table(fit)
    add = fit.add_argument
    add("--target", required=True, metavar="COLUMN", help="the column to explain")
    for name, purpose in [("use", "the only inputs"), ("ignore", "not inputs"), ("categorical", "codes, not amounts")]:
        add(f"--{name}", nargs="+", action="extend", default=[], metavar="COLUMN", help=f"columns that are {purpose}")
    add("--holdout", type=float, metavar="SHARE", help="rows kept out of the fit (default: 0.2, or 0 below 20 rows)")
    add("--max-time", type=float, metavar="S", help="seconds to search for")
    add("--max-generations", type=int, metavar="N", help="a budget that repeats exactly")
    add("--seed", type=int, default=0, metavar="N", help="of the search and the held-out rows (default: 0)")
    add("--checkpoint", type=Path, metavar="FILE", help="save the search as it goes; the same command resumes it")
    add("--operators", type=lambda text: text.replace(",", " ").split(), metavar="A,B", help="such as add,mul,div,exp")
    add("--define", action="append", default=[], metavar="TEXT", help="an operator, such as 'gauss(x) = exp(-x**2)'")
    add("--max-length", type=int, metavar="N", help="the most nodes in a formula")
    add("--loss", help="a name such as absolute, or an expression in y and prediction (default: squared or relative)")
    add("--sigma", metavar="COLUMN", help="the known standard deviation of each value of the target")
    add("--jobs", type=int, metavar="N", help="threads (default: every core)")
    add("--all", action="store_true", help="list the whole front, however far past the chosen formula")
    add("--output", type=Path, metavar="MODEL.json", help="save the formulas, for predict and export")
    add("--report", type=Path, metavar="REPORT.html", help="write one page with the formulas and their plots")
    add("--no-progress", dest="progress", action="store_const", const=False, help="hide the live display")
    add = fit.add_argument_group("what is known beforehand").add_argument
    lists: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
    add("--units", **lists, type=_unit, metavar="COLUMN=UNIT", help="of inputs and the target, such as speed=m/s")
    add("--dimensional-constants", action="store_true", help="let the constants carry units")
    add("--increasing", **lists, metavar="COLUMN", help="columns with which the formula never falls")
    add("--decreasing", **lists, metavar="COLUMN", help="columns with which the formula never rises")
    add("--at-least", type=float, metavar="VALUE", help="a lower bound on the formula")
    add("--at-most", type=float, metavar="VALUE", help="an upper bound on the formula")
    add("--template", metavar="FORM", help="a form with holes to fill, such as 'f(mass)*exp(-g(time))'")

    predict = command("predict", "write a table as CSV, with the prediction in its last column")
    _model(predict)
    _table(predict)
    predict.add_argument("--interval", type=float, metavar="LEVEL", help="add a prediction interval, such as 0.95")
    predict.add_argument("--sigma", metavar="COLUMN", help="each row's standard deviation, for the interval")

    export = command("export", "print a formula in another language")
    _model(export)
    export.add_argument("--to", choices=FORMATS, default="text", metavar="FORMAT", help=", ".join(FORMATS))
    export.add_argument("--digits", type=int, metavar="N", help="round the constants to N significant digits")
    export.add_argument("--row", type=int, default=2, metavar="N", help="the row that the excel formula reads")
    return root


def _unit(text: str) -> tuple[str, str]:
    column, mark, unit = text.rpartition("=")
    if not mark:
        raise ArgumentTypeError(f"expected COLUMN=UNIT, such as speed=m/s, not {text!r}")
    return column, unit


def _model(command: ArgumentParser) -> None:
    command.add_argument("model", type=Path, metavar="MODEL.json", help="from fit --output")
    command.add_argument("--index", type=int, metavar="N", help="a row of the front other than the chosen one")


def _table(command: ArgumentParser) -> None:
    command.add_argument("table", type=Path, metavar="TABLE", help="CSV, TSV, xlsx, xls, ods or Parquet; - for a pipe")
    group = command.add_argument_group("where a table is ambiguous")
    group.add_argument("--sheet", metavar="NAME", help="of a workbook (default: the first that has the columns)")
    group.add_argument("--decimal", choices=["point", "comma"], help="the decimal mark")
    group.add_argument("--dates", choices=["dmy", "mdy"], help="whether the day or the month comes first")
