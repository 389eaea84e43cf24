"""Wildcards and ~ in paths, which the shells of Windows leave to the program.

click would expand them in every argument, and so turn `--exclude "*.pdf"` into the files of the current folder.
"""

import glob
import os
import sys

import click

_LISTS_OF_FILES = ("sources", "seeds")


def expand_paths_of(command: click.Command) -> None:
    for parameter in command.params:
        if parameter.callback is None and (parameter.name in _LISTS_OF_FILES or isinstance(parameter.type, click.Path)):
            parameter.callback = _expanded


def is_windows() -> bool:
    return sys.platform == "win32"


def _expanded(_: click.Context, __: click.Parameter, value: object) -> object:
    if is_windows() and isinstance(value, str):
        return os.path.expanduser(value)  # noqa: PTH111 - Path raises on a name like ~$book.xlsx
    if is_windows() and isinstance(value, tuple):
        return tuple(path for pattern in value for path in _matches(os.path.expanduser(pattern)))  # noqa: PTH111
    return value


def _matches(pattern: str) -> list[str]:
    """A name such as report[1].html stands for itself, and so does a pattern that matches nothing."""
    if os.path.lexists(pattern):
        return [pattern]
    return sorted(glob.glob(pattern, recursive=True)) or [pattern]  # noqa: PTH207 - Path takes no absolute pattern
