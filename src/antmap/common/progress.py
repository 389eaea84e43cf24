"""The callback through which a run says how far it is."""

from collections.abc import Callable
from typing import TypeAlias

Progress: TypeAlias = Callable[[str, int, int | None], None]
"""Called with the name of a stage, the units of it that are done, and their total if that is known."""

COMPILING = "Compiling"
"""The stage that is reported when kernels are not in the cache yet."""


def silent(stage: str, done: int, total: int | None) -> None:
    """Report nothing."""
