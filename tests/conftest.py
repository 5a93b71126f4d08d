import os
import shutil
import subprocess

import pytest
from parsimon.cli import main

os.environ["MPLBACKEND"] = "agg"


@pytest.fixture
def outside(tmp_path):
    """Runs a program in the test's folder and returns its output. Without the program the test skips, except in CI."""

    def run(program, *arguments, stdin=None):
        if shutil.which(program) is None:
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{program} is not installed")
        command = [program, *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, input=stdin, capture_output=True, timeout=120, errors="replace")
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
        return done.stdout

    return run


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs the command in this process and in the test's folder, and returns its exit code, output and notices."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        try:
            code = main(list(map(str, arguments)))
        except SystemExit as stop:
            code = stop.code
        return code, *capsys.readouterr()

    return run
