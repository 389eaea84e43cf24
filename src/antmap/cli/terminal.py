"""Messages, progress bars and tables. Text from pages and file names never reaches the terminal as control codes."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from antmap.common.progress import COMPILING, Progress

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_COMPILING_NOTE = "First run: compiling the kernels, which takes a few seconds. Later runs start at once."


def plain(text: object) -> str:
    return _CONTROL.sub(" ", str(text))


def say(text: str) -> None:
    """One unwrapped line on standard error."""
    print(plain(text), file=sys.stderr, flush=True)


def show(text: str = "") -> None:
    print(plain(text))


def show_text(text: str) -> None:
    """Several lines, which keep their indentation."""
    for line in text.splitlines():
        show(line.expandtabs(4))


def show_json_line(row: Mapping[str, object]) -> None:
    """In UTF-8, whatever the terminal's encoding is."""
    sys.stdout.buffer.write(json.dumps(row, ensure_ascii=False).encode() + b"\n")


def show_warning(message: Warning | str, *_: object, **__: object) -> None:
    say(f"warning: {message}")


def show_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Numbers go to the right. On a terminal the last column is cut to fit."""
    from rich.cells import cell_len, set_cell_size

    listed = list(rows)
    is_number = [
        all(not isinstance(row[column], str) or not row[column] for row in listed) for column in range(len(headings))
    ]
    lines = [list(headings), *([_cell(value) for value in row] for row in listed)]
    widths = [max(cell_len(line[column]) for line in lines) for column in range(len(headings))]
    room = _terminal_width()
    for number, line in enumerate(lines):
        pads = [" " * (width - cell_len(text)) for text, width in zip(line, widths, strict=True)]
        text = "  ".join(
            pad + text if right else text + pad for text, pad, right in zip(line, pads, is_number, strict=True)
        )
        text = text.rstrip()
        if room and cell_len(text) > room:
            text = set_cell_size(text, room - 1) + "…"
        print(f"\x1b[1m{text}\x1b[0m" if room and not number else text)


def _terminal_width() -> int | None:
    import shutil

    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


def _cell(value: object) -> str:
    return f"{value:.3f}" if isinstance(value, float) else f"{value:,}" if isinstance(value, int) else plain(value)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar for the current stage on a terminal, and nothing in a pipe but the word that the first run is slow."""
    has_said = False

    def note_compiling(stage: str, done: int, total: int | None) -> None:
        nonlocal has_said
        if stage == COMPILING and not has_said:
            has_said = True
            say(_COMPILING_NOTE)

    if not sys.stderr.isatty():
        yield note_compiling
        return
    from rich import progress as bars
    from rich.console import Console

    columns = bars.TextColumn("{task.description:20}"), bars.BarColumn(), bars.TextColumn("{task.fields[count]}")
    console = Console(stderr=True, soft_wrap=True, markup=False, highlight=False, emoji=False)
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=False) as display:
        tasks: dict[tuple[str, int | None], bars.TaskID] = {}

        def update(stage: str, done: int, total: int | None) -> None:
            note_compiling(stage, done, total)
            count = f"{done:,}/{total:,}" if total else f"{done:,}" if done else ""
            if (stage, total) not in tasks:
                while tasks:
                    display.remove_task(tasks.popitem()[1])
                tasks[stage, total] = display.add_task(stage, total=total, count=count)
            display.update(tasks[stage, total], completed=done, count=count)

        yield update
