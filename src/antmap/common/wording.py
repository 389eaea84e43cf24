"""Numbers, lists and names as users see them."""

from collections.abc import Sequence
from itertools import count


def counted(number: int, noun: str) -> str:
    """Such as "1 page" and "1,200 pages"."""
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def first_few(names: Sequence[str], most: int = 5) -> str:
    """The first names with commas between them, and dots if there are more."""
    listed = ", ".join(names[:most])
    return f"{listed}, ..." if len(names) > most else listed


def unused(name: str, taken: set[str], prefix: str = "") -> str:
    """The name, else with a prefix, else with a number too. It is taken from then on."""
    longer = f"{prefix}/{name}" if prefix else name
    candidates = (name if number == 0 else longer if number == 1 else f"{longer} ({number})" for number in count())
    chosen = next(candidate for candidate in candidates if candidate not in taken)
    taken.add(chosen)
    return chosen
