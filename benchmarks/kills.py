"""Kill each kind of writer at random moments of its write, and check that the atlas is whole every time.

    python benchmarks/kills.py [KILLS] [--as-large]

Whole means that its rows are those from before the command or from after it, that no drawn file is of the other
state, and that `undo` still leads to the state before. --as-large treats the atlas as one whose changes are stored
before they are drawn.
"""

import argparse
import contextlib
import hashlib
import io
import os
import random
import shutil
import signal
import sqlite3
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import antmap
from antmap.cli import run
from antmap.store import column_copies

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from samples import made_up_subjects, write_jsonl

COMMANDS = {
    "cluster": ["cluster", "pages.jsonl", "-o", "out", "--overwrite", "--topics", "2"],
    "add": ["add", "out", "more.jsonl"],
    "prune": ["add", "out", "pages.jsonl", "--prune"],
    "rename": ["rename", "out", "0", "New"],
    "merge": ["merge", "out", "0", "1"],
    "regroup": ["regroup", "out", "--topics", "3"],
    "undo": ["undo", "out"],
}
UNCOMPARED = '"history"', '"steps"', "'undo'", "'drawn'"


def quietly(*arguments: str) -> int:
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        return run(list(arguments))


def rows() -> str:
    """A hash of all that the atlas holds, but for times, what undo keeps, and the hashes of the drawn files."""
    antmap.load("out")  # rolls back a transaction that was cut short
    with contextlib.closing(sqlite3.connect("out/atlas.sqlite")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        lines = [line for line in database.iterdump() if not any(map(line.__contains__, UNCOMPARED))]
        lines += map(str, database.execute("SELECT command, details FROM history"))
    return hashlib.sha256(str(sorted(lines)).encode()).hexdigest()


def drawn() -> set[tuple[str, bytes]]:
    return {
        (path.name, path.read_bytes()) for path in Path("out").glob("*.*") if path.suffix in (".csv", ".html", ".png")
    }


def start_over() -> None:
    shutil.rmtree("out")
    shutil.copytree("start", "out")


def write(command: list[str], kill_after: float | None) -> float:
    """Run a command in a fork, which has its libraries loaded. Returns how long its write went on."""
    child = os.fork()
    if not child:
        os._exit(quietly(*command))
    while not Path("out/.antmap-new").exists():
        if os.waitpid(child, os.WNOHANG)[0]:
            raise RuntimeError(f"{command[0]} ended before it was seen to write")
        time.sleep(0.0005)
    started = time.perf_counter()
    if kill_after is not None:
        time.sleep(kill_after)
        os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kills", nargs="?", type=int, default=50)
    parser.add_argument("--as-large", action="store_true")
    arguments = parser.parse_args()
    kills = arguments.kills
    if arguments.as_large:
        column_copies.LARGE = 0
    pages = made_up_subjects(4, 60)
    write_jsonl(Path("pages.jsonl"), pages[:200])
    write_jsonl(Path("more.jsonl"), pages[200:])
    quietly("cluster", "pages.jsonl", "-o", "out", "--topics", "4")
    quietly("rename", "out", "2", "Mine")
    write_jsonl(Path("pages.jsonl"), pages[:150])
    shutil.copytree("out", "start")
    before = rows()
    drawn_before = drawn()
    draw = random.Random(0)
    earliest = 0 if arguments.as_large else 0.3  # otherwise the first part only draws into a scratch folder
    for name, command in COMMANDS.items():
        start_over()
        duration = write(command, None)
        files = {before: drawn_before, rows(): drawn()}
        outcomes = Counter()
        for _ in range(kills):
            start_over()
            write(command, duration * draw.uniform(earliest, 1.1))
            now = rows()
            assert drawn() <= files[now]
            if now != before and name != "undo":
                assert quietly("undo", "out") == 0 and rows() == before
            outcomes["old" if now == before else "new"] += 1
        print(
            f"{name}: {kills} kills left the old atlas {outcomes['old']} times, and the new one {outcomes['new']} times"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        main()
