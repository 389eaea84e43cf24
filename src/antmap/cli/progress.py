"""What a run is doing: a bar on a terminal, and in a log a line now and then."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from antmap.cli.terminal import say
from antmap.common.progress import COMPILING, Progress

_COMPILING_NOTE = "First run: compiling the kernels, which takes a few seconds. Later runs start at once."
QUIET_SECONDS = 20  # a shorter run writes nothing into a log, and a longer one a line so often at most within a stage


def _count(done: int, total: int | None) -> str:
    return f"{done:,}/{total:,}" if total else f"{done:,}" if done else ""


class _Log:
    def __init__(self) -> None:
        self._started = self._last_line = time.monotonic()
        self._stage = ""

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        now = time.monotonic()
        if now - (self._last_line if stage == self._stage else self._started) >= QUIET_SECONDS:
            minutes, seconds = divmod(int(now - self._started), 60)
            say(f"{minutes}:{seconds:02} {stage} {_count(done, total)}".rstrip())
            self._stage = stage
            self._last_line = now


@contextmanager
def _bar() -> Iterator[Progress]:
    from rich import progress as bars
    from rich.console import Console

    name, count = bars.TextColumn("{task.description:20}"), bars.TextColumn("{task.fields[count]}")
    columns = name, bars.BarColumn(), count, bars.TimeElapsedColumn()
    console = Console(stderr=True, soft_wrap=True, markup=False, highlight=False, emoji=False)
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=False) as display:
        tasks: dict[tuple[str, bool], bars.TaskID] = {}

        def update(stage: str, done: int, total: int | None) -> None:
            key = stage, total is None  # a bar cannot lose its end again
            if key not in tasks:
                while tasks:
                    display.remove_task(tasks.popitem()[1])
                tasks[key] = display.add_task(stage, total=total, count="")
            display.update(tasks[key], total=total, completed=done, count=_count(done, total))

        yield update


@contextmanager
def progress_bars(first_stage: str = "") -> Iterator[Progress]:
    """`first_stage` is for work that reports no stages of its own."""
    with _bar() if sys.stderr.isatty() else nullcontext(_Log()) as show:
        has_said = False

        def report(stage: str, done: int, total: int | None) -> None:
            nonlocal has_said
            if stage == COMPILING and not has_said:
                has_said = True
                say(_COMPILING_NOTE)
            show(stage, done, total)

        if first_stage:
            report(first_stage, 0, None)
        yield report
