"""Sort web pages into named topics and draw them as a map.

import antmap

atlas = antmap.cluster(antmap.read("crawl.warc.gz"))
atlas.save("out")
"""

import importlib
from typing import TYPE_CHECKING

from antmap.common.errors import AntmapError, AntmapWarning, UsageError
from antmap.common.version import __version__

if TYPE_CHECKING:
    from antmap.atlas import Atlas, editing, evaluate, load
    from antmap.clustering import cluster
    from antmap.common.page import Page, Skip
    from antmap.common.settings import Columns, PaperSettings
    from antmap.evaluation.scores import Evaluation
    from antmap.naming.chat import ChatModel
    from antmap.reading.opening import read
    from antmap.reading.pile import Pile
    from antmap.records.applied import Applied
    from antmap.records.categories import Category
    from antmap.records.counts import Count
    from antmap.records.findings import BrokenLink, CompetingPair, PageChange, Suggestion
    from antmap.records.history import Change
    from antmap.records.outcomes import Growth, Labelling, Moved, Prediction
    from antmap.records.pages import PlacedPage
    from antmap.records.topics import Topic
    from antmap.search.searcher import Hit

__all__ = [
    "AntmapError",
    "AntmapWarning",
    "Applied",
    "Atlas",
    "BrokenLink",
    "Category",
    "Change",
    "ChatModel",
    "Columns",
    "CompetingPair",
    "Count",
    "Evaluation",
    "Growth",
    "Hit",
    "Labelling",
    "Moved",
    "Page",
    "PageChange",
    "PaperSettings",
    "Pile",
    "PlacedPage",
    "Prediction",
    "Skip",
    "Suggestion",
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
    **dict.fromkeys(("Atlas", "editing", "evaluate", "load"), "atlas"),
    "cluster": "clustering",
    "read": "reading.opening",
    **dict.fromkeys(("Page", "Skip"), "common.page"),
    **dict.fromkeys(("Growth", "Labelling", "Moved", "Prediction"), "records.outcomes"),
    **dict.fromkeys(("Columns", "PaperSettings"), "common.settings"),
    **dict.fromkeys(("BrokenLink", "CompetingPair", "PageChange", "Suggestion"), "records.findings"),
    "Evaluation": "evaluation.scores",
    "ChatModel": "naming.chat",
    "Count": "records.counts",
    "Hit": "search.searcher",
    "Category": "records.categories",
    "Applied": "records.applied",
    "Change": "records.history",
    "Pile": "reading.pile",
    "PlacedPage": "records.pages",
    "Topic": "records.topics",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'antmap' has no attribute {name!r}")
        return getattr(importlib.import_module(f"antmap.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
