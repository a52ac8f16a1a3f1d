#!/usr/bin/env python3
"""Runs textling from a checkout, setting up .venv with what the job needs first.

python3 run.py               the playground
python3 run.py ARGUMENTS     textling ARGUMENTS
python3 run.py --test [...]  the tests; further arguments go to pytest
"""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
EXTRA_OF = {"--test": "dev", "serve": "serve", "batch": "batch"} | dict.fromkeys(["train", "eval", "augment"], "train")


def install(extra: str) -> None:
    """Install the checkout with `extra`, unless that was done since the requirements last changed."""
    requirements = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp = ENVIRONMENT / f"installed-{extra}-{hashlib.sha256(requirements + bytes(ROOT)).hexdigest()[:12]}"
    if stamp.exists():
        return
    print(f"Setting up {ENVIRONMENT}; this is done once.", file=sys.stderr)
    if not any(ENVIRONMENT.glob("installed-*")):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--constraint", "constraints.txt"]
    target = f".[{extra}]" if extra else "."
    if subprocess.call([*pip, "--editable", target], cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr):
        sys.exit("The installation failed; pip's messages above say why.")
    stamp.touch()


def main() -> int:
    """Set up, then hand over to textling or pytest."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("textling needs Python 3.11 or later.")
    arguments = sys.argv[1:] or ["serve"]
    install(EXTRA_OF.get(arguments[0], ""))
    if arguments[0] == "--test":
        os.chdir(ROOT)
        command = [str(PYTHON), "-m", "pytest", *arguments[1:]]
    else:
        command = [str(PYTHON), "-P", "-m", "textling", *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    # Windows cannot replace a process, so wait, and leave Ctrl-C to the child.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main())
