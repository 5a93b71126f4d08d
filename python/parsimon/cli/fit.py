"""`parsimon fit`."""

import os
from argparse import Namespace
from importlib import import_module
from pathlib import Path

import numpy as np

from parsimon._export import stored
from parsimon._searcher import Searcher
from parsimon.cli import notify
from parsimon.cli.selection import Rows, select
from parsimon.cli.sheet import read_sheet
from parsimon.cli.study import Study

_ROWS_PAST_CHOICE = 3
_HOLDOUT = 0.2
_FEWEST_ROWS_TO_SPLIT = 20


def run(options: Namespace) -> None:
    # Whatever could keep the result from being saved is found out before the search.
    _check_outputs([path for path in (options.output, options.report) if path], options.table)
    if options.report:
        import_module("parsimon.plot")
    if not 0 <= options.seed < 2**32:
        raise ValueError(f"--seed must be from 0 to {2**32 - 1}, not {options.seed}")
    rows, notices = select(read_sheet(options, [options.target]), options)
    fitted, held_out = _split(rows, options.holdout, options.seed)
    searcher = Searcher(
        max_time=options.max_time,
        max_generations=options.max_generations,
        operators=options.operators,
        loss=options.loss,
        n_jobs=options.jobs,
        random_state=options.seed,
        progress=options.progress,
        **({} if options.max_length is None else {"max_length": options.max_length}),
    )
    try:
        searcher.fit(fitted.table, fitted.y)
    except KeyboardInterrupt:
        notify("Interrupted.")
        raise
    finally:
        if hasattr(searcher, "front_"):
            shown = len(searcher.front_) if options.all else searcher.front_.chosen + 1 + _ROWS_PAST_CHOICE
            _publish(Study(searcher.front_, searcher.history_, fitted, held_out, notices, shown), options)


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
        raise ValueError("the table, --output and --report must be different files")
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
