"""Kills checkpointed runs with SIGKILL, and checks that each still ends as an unbroken one does.

    python benches/kills.py [KILLS]

Most kills come at a random moment, start-up included. Every third waits from then on for a save, and strikes inside it.
"""

import hashlib
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LONGEST_WAIT = 2.5


def regression(path):
    from parsimon import datasets
    from parsimon._estimators.searcher import Searcher

    X, y = datasets.friedman1(rows=2000, random_state=0)
    fitted = Searcher(max_generations=2000, checkpoint=path, random_state=0, n_jobs=1).fit(X, y)
    return [str(formula) for formula in fitted.front_], fitted.history_["best_error"].tolist()


def genetic_programming(path):
    from parsimon import gp

    settings = {"population_size": 4000, "max_length": 200, "demes": "ring", "bloat_control": "tarpeian"}
    run = gp.evolve(gp.Parity(8), max_generations=1000, checkpoint=path, random_state=0, n_jobs=1, **settings)
    return list(map(str, run.population)), run.history["mean_fitness"].tolist()


JOBS = {job.__name__: job for job in (regression, genetic_programming)}


def start(job, *path):
    return subprocess.Popen([sys.executable, __file__, job, *path], stdout=subprocess.PIPE, text=True)


def trial(job, path, kills):
    expected, rng = start(job).communicate()[0], random.Random(0)
    done = inside = finished = most_lost = 0
    while done < kills or path.exists():
        began, stale, child = time.time(), set(path.parent.glob(".*")), start(job, path)
        try:
            result = child.communicate(timeout=rng.uniform(0, LONGEST_WAIT) if done < kills else None)[0]
        except subprocess.TimeoutExpired:
            while done % 3 == 0 and child.poll() is None and not set(path.parent.glob(".*")) - stale:
                time.sleep(0.0002)
            child.kill()
            result = child.communicate()[0]
        drafts = set(path.parent.glob(".*"))
        if len(drafts) > 1:
            sys.exit(f"{job}: drafts pile up: {drafts}")
        if child.returncode < 0:
            done, inside = done + 1, inside + bool(drafts - stale)
            most_lost = max(most_lost, time.time() - max(began, path.stat().st_mtime if path.exists() else 0))
        elif child.returncode or result != expected:
            sys.exit(f"{job}: after {done} kills, the run did not end as the unbroken one did")
        else:
            finished += 1
            path.unlink()
    print(f"{job}: {done} kills, {inside} of them inside a save. The {finished} runs all ended as the unbroken one.")
    print(f"The most work lost to one kill was {most_lost:.1f} s.", flush=True)


if __name__ == "__main__":
    first, path, *_ = [*sys.argv[1:], None, None]
    if first in JOBS:
        print(hashlib.sha256(repr(JOBS[first](path)).encode()).hexdigest())
    else:
        for job in JOBS:
            with tempfile.TemporaryDirectory() as folder:
                trial(job, Path(folder) / "run", int(first or 50))
