"""`parsimon fit`."""

import os
from argparse import Namespace
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from parsimon._estimators.searcher import Searcher
from parsimon._export import stored
from parsimon.cli import notify
from parsimon.cli.selection import Rows, select
from parsimon.cli.sheet import Sheet, read_sheet
from parsimon.cli.study import Study

_ROWS_PAST_CHOICE = 3
_HOLDOUT = 0.2
_FEWEST_ROWS_TO_SPLIT = 20
_OPTIONS = {
    "set dimensional_constants=True": "pass --dimensional-constants",
    "unless dimensional_constants=True": "without --dimensional-constants",
    "target_unit is": "the unit of the target is",
}


def run(options: Namespace) -> None:
    # Whatever could keep the result from being saved is found out before the search.
    _check_outputs([path for path in (options.output, options.report, options.checkpoint) if path], options.table)
    if options.report:
        import_module("parsimon.plot")
    if not 0 <= options.seed < 2**32:
        raise ValueError(f"--seed must be from 0 to {2**32 - 1}, not {options.seed}")
    rows, notices, knowledge = _read(options)
    fitted, held_out = _split(rows, options.holdout, options.seed)
    searcher = Searcher(
        max_time=options.max_time,
        max_generations=options.max_generations,
        operators=_operators(options),
        checkpoint=options.checkpoint,
        loss=options.loss,
        n_jobs=options.jobs,
        random_state=options.seed,
        progress=options.progress,
        **knowledge,
        **({} if options.max_length is None else {"max_length": options.max_length}),
    )
    if options.checkpoint and options.checkpoint.exists():
        notify(f"Resuming from {options.checkpoint}.")
    try:
        searcher.fit(fitted.table, fitted.y, sigma=fitted.sigma)
    except ValueError as error:
        raise ValueError(_in_options(str(error))) from None
    except KeyboardInterrupt:
        notify("Interrupted. The same command resumes the search." if options.checkpoint else "Interrupted.")
        raise
    finally:
        if hasattr(searcher, "front_"):
            shown = len(searcher.front_) if options.all else searcher.front_.chosen + 1 + _ROWS_PAST_CHOICE
            _publish(Study(searcher.front_, searcher.history_, fitted, held_out, notices, shown), options)


def _in_options(message: str) -> str:
    """The search words its errors in Python's arguments."""
    for argument, option in _OPTIONS.items():
        message = message.replace(argument, option)
    return message


def _read(options: Namespace) -> tuple[Rows, list[str], dict[str, Any]]:
    """The sheet's cells are let go before the search."""
    sheet = read_sheet(options, [options.target])
    return *select(sheet, options), _knowledge(sheet, options)


def _knowledge(sheet: Sheet, options: Namespace) -> dict[str, Any]:
    units = {sheet.find(column): unit for column, unit in options.units}
    rising, falling = (list(map(sheet.find, names)) for names in (options.increasing, options.decreasing))
    if both := [column for column in rising if column in falling]:
        raise ValueError(f"column {both[0]!r} cannot be both --increasing and --decreasing")
    bounds = options.at_least, options.at_most
    return {
        "target_unit": units.pop(sheet.find(options.target), None),
        "units": units or None,
        "dimensional_constants": options.dimensional_constants,
        "monotonic": dict.fromkeys(rising, 1) | dict.fromkeys(falling, -1) or None,
        "bounds": None if bounds == (None, None) else bounds,
        "template": options.template,
    }


def _operators(options: Namespace) -> list[str] | None:
    if options.define and options.operators is None:
        raise ValueError("--define adds to --operators, so name those too, as in --operators add,mul")
    return None if options.operators is None else [*options.operators, *options.define]


def _publish(study: Study, options: Namespace) -> None:
    try:
        print(study.listing().text(), "\n".join(study.footing()), study.front[study.front.chosen].summary(), sep="\n\n")
    finally:
        if options.output:
            study.front.save(options.output)
        if options.report:
            from parsimon.cli.report import page

            stored.write(options.report, page(study, options.table.name))


def _check_outputs(paths: list[Path], table: Path) -> None:
    if len({path.resolve() for path in [table, *paths]}) <= len(paths):
        raise ValueError("the table, --output, --report and --checkpoint must be different files")
    for path in paths:
        if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            raise ValueError(f"{path} cannot be written: it must be a file in a folder that exists and is writable")


def _split(rows: Rows, share: float | None, seed: int) -> tuple[Rows, Rows | None]:
    count = len(rows.y)
    if share is None:
        share = _HOLDOUT if count >= _FEWEST_ROWS_TO_SPLIT else 0
    if not 0 <= share < 1:
        raise ValueError(f"--holdout must be at least 0 and below 1, not {share}")
    order = np.random.default_rng(seed).permutation(count)
    # The fit has to see each category, and a zero, which rules the relative loss out.
    kinds = [column.codes for column in rows.columns.values() if hasattr(column, "codes")] + [rows.y == 0]
    needed = np.concatenate([np.unique(kind[order], return_index=True)[1] for kind in kinds])
    held = np.sort(np.delete(order, needed)[: round(share * count)])
    return (rows.take(np.delete(np.arange(count), held)), rows.take(held)) if len(held) else (rows, None)
