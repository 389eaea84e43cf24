"""Messages and tables. Text from pages and file names never reaches the terminal as control codes."""

import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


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
