"""Run benchmark areas and print one Markdown table for each. Exits 1 on a miss or a failure."""

import argparse
import itertools
import math
import multiprocessing
import re
import sys
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Measurement, Outcome
from benchmarks.worker import run_row

HEADER = ["Job", "Input", "Tool", "Seconds", "Peak MB", "Quality", "Speed-up", "Target"]
VERDICTS = {True: "met", False: "**missed**", None: "not measured"}


def areas():
    paths = sorted(Path(__file__).parent.glob("*.py"))
    return [path.stem for path in paths if re.search(r"^ROWS\b", path.read_text(), re.MULTILINE)]


def run(module, only=(), peers=True):
    """The outcome of each row of `module` whose job and input contain every text in `only`."""
    chosen = [
        (index, row)
        for index, row in enumerate(import_module(module).ROWS)
        if all(text in f"{row.job} | {row.input.name}" for text in only)
    ]
    for _, batch in itertools.groupby(chosen, lambda item: item[1].input):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            for index, row in batch:
                try:
                    yield Outcome(row, *process.submit(run_row, module, index, peers).result())
                except BrokenExecutor:
                    yield Outcome(row, Measurement(note="failed: the process died"), {})


def lines(outcome):
    row = outcome.row
    conditions = outcome.conditions().items()
    target = "; ".join(f"{words}: {VERDICTS[met]}" for words, met in conditions)
    ours = _cells(outcome.ours, row.quality)
    yield _line([row.job, row.input.name, "factions", *ours, _number(outcome.speedup), target])
    for name, peer in outcome.peers.items():
        yield _line(["", "", name, *_cells(peer, row.quality), "", ""])


def _cells(measurement, quality):
    score = "" if math.isnan(measurement.quality) else f"{measurement.quality:,.4f}"
    score = score and f"{quality.name} {score.rstrip('0').rstrip('.')}"
    megabytes = "" if math.isnan(measurement.megabytes) else f"{measurement.megabytes:,.0f}"
    note = measurement.note.replace("|", "/")
    return [_number(measurement.seconds), megabytes, "; ".join(filter(None, [score, note]))]


def _number(value):
    return "" if math.isnan(value) else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _line(cells):
    return f"| {' | '.join(cells)} |"


def main():
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("areas", nargs="*", help=f"any of {', '.join(areas())}; all by default")
    parser.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="TEXT",
        help="run the rows whose job or input contains TEXT; repeat it to narrow further",
    )
    parser.add_argument("--no-peers", action="store_true", help="measure factions alone")
    options = parser.parse_args()
    if unknown := set(options.areas) - set(areas()):
        parser.error(f"no area is called {unknown.pop()}; choose from {', '.join(areas())}")
    missed = False
    for area in options.areas or areas():
        print(f"\n## {area}\n\n{_line(HEADER)}\n|---|---|---|--:|--:|---|--:|---|", flush=True)
        for outcome in run(f"benchmarks.{area}", options.only, not options.no_peers):
            print(*lines(outcome), sep="\n", flush=True)
            failed = outcome.ours.note.startswith("failed")
            missed |= failed or False in outcome.conditions().values()
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
