"""Sort web pages into named topics and draw them as a map.

import antmap

atlas = antmap.cluster(antmap.read("crawl.warc.gz"))
atlas.save("out")
"""

import importlib
from typing import TYPE_CHECKING

from antmap.errors import AntmapError, AntmapWarning, UsageError
from antmap.version import __version__

if TYPE_CHECKING:
    from antmap.atlas import Atlas, cluster, editing, evaluate, load, read
    from antmap.evaluation.scores import Evaluation
    from antmap.page import Page, Skip
    from antmap.result import Growth, PlacedPage, Topic
    from antmap.search import Hit
    from antmap.settings import Columns, PaperSettings
    from antmap.text.pile import Pile

__all__ = [
    "AntmapError",
    "AntmapWarning",
    "Atlas",
    "Columns",
    "Evaluation",
    "Growth",
    "Hit",
    "Page",
    "PaperSettings",
    "Pile",
    "PlacedPage",
    "Skip",
    "Topic",
    "UsageError",
    "__version__",
    "cluster",
    "editing",
    "evaluate",
    "load",
    "read",
]

# Imported on first use, so that `antmap --help` and each worker process start fast.
_HOMES = {
    **dict.fromkeys(("Atlas", "cluster", "editing", "evaluate", "load", "read"), "atlas"),
    **dict.fromkeys(("Page", "Skip"), "page"),
    **dict.fromkeys(("Growth", "PlacedPage", "Topic"), "result"),
    **dict.fromkeys(("Columns", "PaperSettings"), "settings"),
    "Evaluation": "evaluation.scores",
    "Hit": "search",
    "Pile": "text.pile",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'antmap' has no attribute {name!r}")
        return getattr(importlib.import_module(f"antmap.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
