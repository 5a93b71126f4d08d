"""Fuzzes each reader in turn. A finding ends the campaign, and its input is left in fuzz/artifacts.

python fuzz/campaign.py [SECONDS [TARGET ...]]
"""

import os
import subprocess
import sys
from pathlib import Path

from seeds import SEEDS

HERE = Path(__file__).resolve().parent


def fuzz(target, seconds):
    corpus, artifacts = HERE / "corpus" / target, HERE / "artifacts" / target
    for folder in corpus, artifacts:
        folder.mkdir(parents=True, exist_ok=True)
    for place, seed in enumerate(SEEDS[target]()):
        (corpus / f"seed{place}").write_bytes(seed.encode() if isinstance(seed, str) else seed)
    script = HERE / "targets" / f"{target}.py"
    # The readers have no unsafe code, so a sanitizer would only slow them down.
    cargo = ["cargo", "fuzz", "run", "--release", "--sanitizer", "none", "--codegen-units", "16", target, corpus, "--"]
    options = [f"-max_total_time={seconds}", "-timeout=30", f"-artifact_prefix={artifacts}{os.sep}"]
    command = [sys.executable, script, corpus] if script.exists() else cargo
    subprocess.run([*command, *options], cwd=HERE.parent, check=True)


if __name__ == "__main__":
    for target in sys.argv[2:] or SEEDS:
        fuzz(target, int(sys.argv[1]) if sys.argv[1:] else 600)
