"""The live display."""

import io
import re
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from parsimon import SymbolicRegressor
from parsimon._search import progress as _progress

RNG = np.random.default_rng(0)
X = {"\x1b]0;[red]<b>": RNG.uniform(1, 2, 100), "b": RNG.uniform(1, 2, 100)}
Y = np.prod(list(X.values()), axis=0) + RNG.normal(0, 0.1, 100)


class Terminal(io.StringIO):
    def isatty(self):
        return True


def fit_until_shown(monkeypatch, **parameters):
    """Interrupts the search once a front has been shown, so that no test depends on the machine's speed."""
    show = _progress.Progress.__call__

    def show_and_stop(self, *report):
        show(self, *report)
        if self.front is not None:
            raise KeyboardInterrupt

    monkeypatch.setattr(_progress.Progress, "__call__", show_and_stop)
    regressor = SymbolicRegressor(random_state=0, n_jobs=1, **parameters)
    with pytest.raises(KeyboardInterrupt):
        regressor.fit(X, Y)
    return regressor


def test_a_terminal_shows_time_left_speed_and_front_and_the_run_is_unchanged(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", Terminal())
    watched = fit_until_shown(monkeypatch, max_time=60)
    screen = sys.stderr.getvalue()
    assert re.search(r"\d+ s left, generation [\d,]+, [\d,]+ evaluations a second", screen)
    assert r"`\u{1b}]0;[red]<b>`" in screen
    assert screen.rindex("\x1b[?25h") > screen.rindex("\x1b[?25l"), "the cursor stays hidden"

    quiet = SymbolicRegressor(max_generations=len(watched.history_) + 2, random_state=0, progress=False).fit(X, Y)
    assert watched.set_params(warm_start=True, max_generations=2, progress=False).fit(X, Y).front_ == quiet.front_


def test_a_notebook_gets_typeset_updates_and_is_left_clean(monkeypatch):
    pages = []
    handle = SimpleNamespace(update=lambda bundle, raw: pages.append(bundle["text/html"]))
    display = SimpleNamespace(display=lambda *_, **__: handle)
    monkeypatch.setitem(
        sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: SimpleNamespace(kernel=1), display=display)
    )
    fit_until_shown(monkeypatch, max_generations=100_000)
    assert re.search(r"<progress value=.* left.*<math", pages[-2], re.DOTALL)
    assert "<b>" not in pages[-2]
    assert pages[-1] == ""


def test_nothing_is_shown_when_nobody_watches(capfd):
    SymbolicRegressor(max_time=0.6, n_jobs=1).fit(X, Y)
    assert capfd.readouterr() == ("", "")
