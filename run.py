"""Run the demo or the tests from a clone, with nothing installed but Python 3.11 or later.

    python run.py demo
    python run.py test [pytest's arguments]

The first use sets up a virtual environment in .venv, or in the folder FACTIONS_VENV.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
TASKS = {
    "demo": (".", ["factions", "demo"]),
    "test": (".[test]", ["pytest", "--numprocesses=auto", "--dist=loadfile"]),
}


def main(task: str = "", *arguments: str) -> int:
    if task not in TASKS or sys.version_info < (3, 11):
        print(__doc__, file=sys.stderr)
        return 2
    requirement, command = TASKS[task]
    home = Path(os.environ.get("FACTIONS_VENV", ROOT / ".venv")).resolve()
    python = home / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        venv.create(home, with_pip=True)
    stamp, wanted = home / f"{task}.installed", (ROOT / "pyproject.toml").read_bytes()
    if not stamp.exists() or stamp.read_bytes() != wanted:
        print(f"Installing into {home}...", file=sys.stderr)
        install = [python, "-m", "pip", "install", "--quiet", "--editable", requirement]
        if status := subprocess.call(install, cwd=ROOT):
            return status
        stamp.write_bytes(wanted)
    return subprocess.call([python, "-m", *command, *arguments], cwd=ROOT)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
