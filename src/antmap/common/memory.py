"""Giving freed memory back to the system."""

import ctypes
import sys

_MANY_PAGES = 200_000  # with fewer, to get it back again costs more than it is worth


def release_memory(pages: int) -> None:
    """Call between stages. glibc keeps what each thread has freed, which comes to a gigabyte for a million pages."""
    if pages >= _MANY_PAGES and sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
