"""The live display of a search, on a terminal or in a notebook. It leaves nothing behind."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from parsimon import _core
from parsimon._data.schema import Schema
from parsimon._export.listing import Listing
from parsimon.formula import Formula
from parsimon.losses import title

_MOST_ROWS = 12
_BAR = 16

Members = tuple[list[tuple[_core.Expression, float]], int, bool]
"""The formulas with their losses, the place of the chosen one, and whether the loss is the relative one."""


class Terminal:
    def __init__(self) -> None:
        from rich.console import Console
        from rich.live import Live

        console = Console(file=sys.stderr, force_terminal=True, force_jupyter=False)
        self._live = Live(
            console=console, transient=True, auto_refresh=False, redirect_stdout=False, redirect_stderr=False
        )
        self._live.start()

    def show(self, status: str, share: float, front: Listing | None) -> None:
        from rich.text import Text

        text = Text(no_wrap=True, overflow="ellipsis")
        done, left = ("#", "-") if self._live.console.options.ascii_only else ("━", "─")
        text.append(done * round(share * _BAR), "cyan").append(left * (_BAR - round(share * _BAR)) + " ", "dim")
        text.append(status)
        for place, line in enumerate(front.text().split("\n") if front else []):
            text.append(f"\n{line}", "dim" if place == 0 else "bold" if line.startswith("*") else "")
        # The cursor rests on a line of its own, where an echoed ^C cannot wrap and spoil the clearing.
        self._live.update(text.append("\n "), refresh=True)

    def close(self) -> None:
        self._live.stop()


class Notebook:
    def __init__(self) -> None:
        self._handle = sys.modules["IPython"].display.display({"text/html": ""}, raw=True, display_id=True)

    def show(self, status: str, share: float, front: Listing | None) -> None:
        bar = f'<progress value="{share:.3f}"></progress>'
        self._handle.update({"text/html": f"<p>{bar} {status}</p>{front.html() if front else ''}"}, raw=True)

    def close(self) -> None:
        self._handle.update({"text/html": ""}, raw=True)


@dataclass
class Progress:
    """What the core calls a few times a second."""

    kind: type[Terminal | Notebook]
    schema: Schema
    loss: str
    start: float
    max_time: float | None
    max_generations: int | None
    screen: Terminal | Notebook | None = None
    front: Listing | None = None

    def __call__(self, generations: int, rate: float, work: float, members: Members | None) -> None:
        elapsed = time.perf_counter() - self.start
        budgets = [(elapsed, self.max_time), (generations, self.max_generations)]
        share = max((min(spent / budget, 1) for spent, budget in budgets if budget), default=min(work, 1))
        clock = f"{_duration(elapsed * (1 / share - 1))} left"
        status = f"{clock}, generation {generations:,}, {rate:,.0f} evaluations a second"
        if members is not None:
            self.front = self._listing(*members)
        self.screen = self.screen or self.kind()
        self.screen.show(status, share, self.front)

    def _listing(self, members: list[tuple[_core.Expression, float]], chosen: int, is_relative: bool) -> Listing:
        first = max(0, min(chosen - _MOST_ROWS // 2, len(members) - _MOST_ROWS))
        shown = members[first : first + _MOST_ROWS]
        loss = title("relative" if is_relative else self.loss)
        columns = {"length": [tree.length for tree, _ in shown], loss: [error for _, error in shown]}
        return Listing(columns, [Formula(tree, self.schema) for tree, _ in shown], chosen - first)  # type: ignore[arg-type]


@contextmanager
def live_progress(
    wanted: bool | None, schema: Schema, loss: str, start: float, max_time: float | None, max_generations: int | None
) -> Iterator[Progress | None]:
    if wanted not in (None, True, False):
        raise ValueError(f"progress must be None, True or False, not {wanted!r}")
    shell: Any = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    is_notebook = hasattr(shell, "kernel")
    if wanted is None:
        wanted = (is_notebook or (sys.stderr is not None and sys.stderr.isatty())) and _is_in_front()
    progress = Progress(Notebook if is_notebook else Terminal, schema, loss, start, max_time, max_generations)
    try:
        yield progress if wanted else None
    finally:
        if progress.screen is not None:
            progress.screen.close()


def _is_in_front() -> bool:
    """Workers share their parent's screen, and would draw over each other."""
    processes = sys.modules.get("multiprocessing")
    return threading.current_thread() is threading.main_thread() and not (processes and processes.parent_process())


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 100 else f"{seconds / 60:.0f} min"
