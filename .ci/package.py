"""Builds the wheel and the sdist into dist/. Each, and the Git repository, must work in a clean environment."""

import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DIST = ROOT / "dist"
MAIN_JOB = """
import pathlib, sys
import numpy as np
import parsimon
from parsimon import SymbolicRegressor, gp

package = pathlib.Path(parsimon.__file__).parent
assert package.is_relative_to(sys.prefix), package
assert all((package / name).exists() for name in ["py.typed", "_core/__init__.pyi", "_core/gp.pyi"])
X = np.random.default_rng(0).uniform(1, 2, (100, 2))
assert str(SymbolicRegressor(random_state=0).fit(X, X[:, 0] * X[:, 1]).model_) == "x0*x1"
assert gp.evolve(gp.Multiplexer(2), random_state=0).solved
"""


def build():
    shutil.rmtree(DIST, ignore_errors=True)
    maturin = [sys.executable, "-m", "maturin"]
    # Zig links against an old glibc, whatever this system has.
    portable = ["--zig", "--compatibility", "manylinux2014"] if sys.platform == "linux" else []
    # As pip does, so that one variable can ask for a quicker profile throughout.
    extra = os.environ.get("MATURIN_PEP517_ARGS", "").split()
    subprocess.run([*maturin, "build", "--locked", "--out", DIST, *portable, *extra], cwd=ROOT, check=True)
    subprocess.run([*maturin, "sdist", "--out", DIST], cwd=ROOT, check=True)
    (wheel,), (sdist,) = DIST.glob("*-abi3-*.whl"), DIST.glob("*.tar.gz")
    return wheel, sdist


def check(source):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        venv.create(folder / "env", with_pip=True)
        programs = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        table = shutil.copy(ROOT / "examples" / "cherry_trees.csv", folder)
        for program, *arguments in [
            ["python", "-m", "pip", "install", "--quiet", "--no-compile", "--disable-pip-version-check", source],
            ["python", "-c", MAIN_JOB],
            ["parsimon", "fit", table, "--target", "volume", "--max-generations", "10", "--output", "model.json"],
            ["parsimon", "export", "model.json", "--to", "sympy"],
        ]:
            subprocess.run([programs / program, *arguments], cwd=folder, env=environment, check=True)
    print(f"{source} installs and runs.", flush=True)


if __name__ == "__main__":
    for source in sys.argv[1:] or [*build(), f"git+{ROOT.as_uri()}"]:
        check(Path(source).resolve() if Path(source).exists() else source)
