"""Titles as searches compare them: folded, and without their site's name."""

import re
from collections import Counter
from collections.abc import Sequence

from antmap.common.folding import fold

_SEPARATOR = re.compile(r"\s+(?:[-–—·•»]|::)\s+|\s*\|\s*")
_MARK = re.compile(r"[-–—·•»:|]")  # of a separator, and far quicker to look for
_LEAST_PAGES_OF_A_SITE = 5  # fewer titles may start or end alike because they have one subject


def own_titles(titles: Sequence[str]) -> list[str]:
    """A site's name is a last or first part that many titles share, as in "Prices | Goat Farm"."""
    own = list(map(fold, titles))
    split = {page: tuple(_SEPARATOR.split(title)) for page, title in enumerate(own) if title and _MARK.search(title)}
    for end, rest in (-1, slice(-1)), (0, slice(1, None)):
        uses = Counter(parts[end] for parts in split.values() if len(parts) > 1)
        for page, parts in split.items():
            if len(parts) > 1 and uses[parts[end]] >= _LEAST_PAGES_OF_A_SITE:
                split[page] = parts[rest]
    for page, parts in split.items():
        own[page] = " - ".join(parts)
    return own
