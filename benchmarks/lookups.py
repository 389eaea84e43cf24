"""Time single look-ups and edits as whole processes, on a small atlas and a large one, and print the ratios.

    python benchmarks/lookups.py SMALL LARGE [--runs N]

Both are output folders. Each edit is taken back, so they end with the topics that they had. An edit counts as stored
when another process sees it in the atlas; the rest of its time goes to drawing the files.
"""

import argparse
import json
import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing, suppress
from pathlib import Path

from antmap.store.queries import find_text, read_topics
from antmap.store.snapshot import Snapshot

POLL_SECONDS = 0.02
HEADINGS = "Small, s", "Large, s", "Ratio", "Large, CPU s", "Large, GB"


def commands(folder: Path, scratch: Path) -> dict[str, list[str]]:
    with closing(Snapshot(folder / "atlas.sqlite")) as snapshot, snapshot.reading() as database:
        query = "SELECT id, topic FROM page_data WHERE word_count > 100 AND NOT is_pinned ORDER BY key DESC"
        id, own_topic = database.execute(query).fetchone()
        words = find_text(snapshot, id).split()
        other = next(topic for topic in read_topics(snapshot) if topic.topic != own_topic)
    page = scratch / "page.jsonl"
    page.write_text(json.dumps({"id": "new", "text": " ".join(reversed(words))}))
    return {
        "search": ["search", " ".join(other.keywords[:2])],
        "search --like": ["search", "--like", id],
        "show --page": ["show", "--page", id],
        "predict": ["predict", str(page)],
        "rename": ["rename", str(other.topic), "Another name"],
        "undo of rename": ["undo"],
        "move": ["move", id, "--to", str(other.topic)],
        "undo of move": ["undo"],
    }


def changes(folder: Path) -> int | None:
    """None while a writer has the atlas locked."""
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(folder / "atlas.sqlite", timeout=0)) as database:
        return database.execute("SELECT count(*) FROM history").fetchone()[0]
    return None


def run(folder: Path, name: str, arguments: list[str]) -> dict[str, tuple[float, ...]]:
    """Seconds; and for a whole process also its CPU seconds and its peak memory in GB."""
    is_edit = arguments[0] in ("rename", "move", "undo")
    before = changes(folder)
    last_written = (folder / "atlas.sqlite").stat().st_mtime_ns
    command = [sys.executable, "-m", "antmap", arguments[0], str(folder), *arguments[1:]]
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    stored = None
    while not (ended := os.wait4(process.pid, os.WNOHANG if is_edit and stored is None else 0))[0]:
        time.sleep(POLL_SECONDS)
        # A reader at the wrong moment would make the writer copy the atlas, so wait until it has begun.
        is_touched = (folder / "atlas.sqlite").stat().st_mtime_ns != last_written
        if is_touched and changes(folder) not in (before, None):
            stored = time.perf_counter() - started
    seconds = time.perf_counter() - started
    _, status, usage = ended
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    whole = seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20
    if not is_edit:
        return {name: whole}
    stored = stored or seconds
    return {f"{name}, stored": (stored,), f"{name}, then drawn": (seconds - stored,), f"{name}, in all": whole}


def measure(folder: Path, runs: int) -> dict[str, list[float]]:
    """The medians."""
    found = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        for name, arguments in [*commands(folder, Path(scratch)).items()] * runs:
            for row, figures in run(folder, name, arguments).items():
                found[row].append(figures)
    return {row: list(map(statistics.median, zip(*figures, strict=True))) for row, figures in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("small", type=Path)
    parser.add_argument("large", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    small = measure(arguments.small, arguments.runs)
    large = measure(arguments.large, arguments.runs)
    print(" " * 28 + "".join(f"{heading:>14}" for heading in HEADINGS))
    for row, (seconds, *more) in large.items():
        base = small[row][0]
        # A small atlas is stored and drawn in one step.
        cells = ["", f"{seconds:.2f}", ""] if "drawn" in row else [f"{n:.2f}" for n in (base, seconds, seconds / base)]
        print(f"{row:28}" + "".join(f"{cell:>14}" for cell in (*cells, *(f"{number:.2f}" for number in more))))


if __name__ == "__main__":
    main()
