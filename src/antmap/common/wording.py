"""Numbers and lists as they stand in messages."""

from collections.abc import Sequence


def counted(number: int, noun: str) -> str:
    """Such as "1 page" and "1,200 pages"."""
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def first_few(names: Sequence[str], most: int = 5) -> str:
    """The first names with commas between them, and dots if there are more."""
    listed = ", ".join(names[:most])
    return f"{listed}, ..." if len(names) > most else listed
