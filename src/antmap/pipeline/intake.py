"""The first stage of every method: checking the options, and reading the pile.

It imports little, so that the workers can start on the pages while the later stages are being loaded.
"""

from collections.abc import Callable, Sequence

import numpy as np

from antmap.common.arrays import Floats
from antmap.common.errors import UsageError
from antmap.common.kernel import load_kernels
from antmap.common.progress import Progress
from antmap.common.settings import PAPER_PAGE_LIMIT, Settings
from antmap.common.wording import counted
from antmap.reading.gather import Gathered, gather, no_pages
from antmap.reading.pile import Pile
from antmap.records.categories import Category

_TOO_MANY = f"the paper's method keeps every distance, and so has a limit of {PAPER_PAGE_LIMIT:,} pages"


def read_pile(
    pile: Pile, settings: Settings, jobs: int | None, progress: Progress, imports: Callable[[], object] = lambda: None
) -> Gathered:
    """Read a pile in the way of the chosen method, and check that it suits the settings."""

    def load() -> None:
        imports()
        load_kernels(progress)

    read = gather(
        pile,
        jobs,
        progress,
        meanwhile=load,
        whole=settings.paper is not None,
        keep_text=settings.keep_text,
        limit=(PAPER_PAGE_LIMIT, _TOO_MANY) if settings.paper else None,
    )
    if not len(read):
        raise no_pages(read.ledger)
    check_number_of_topics(settings.topics, len(read))
    load()
    return read


def check_number_of_topics(topics: int | None, pages: int) -> None:
    if topics and topics > pages:
        raise UsageError(f"cannot make {topics:,} topics of {counted(pages, 'page')}")


def check_categories(categories: Sequence[Category], settings: Settings) -> None:
    if categories and settings.paper:
        raise UsageError("--categories is not used by the paper's method")
    if settings.topics and settings.topics < len(categories):
        raise UsageError(
            f"there are {len(categories):,} categories, so there cannot be {counted(settings.topics, 'topic')}"
        )


def checked_vectors(vectors: object) -> Floats | None:
    """The user's vectors as an array, scaled so that no square overflows."""
    if vectors is None:
        return None
    try:
        array = np.asarray(vectors, np.float64)
    except (TypeError, ValueError) as error:
        raise UsageError(f"vectors must be a dense array of numbers: {error}") from None
    if array.ndim != 2 or not array.size or not np.isfinite(array).all():
        raise UsageError(
            f"vectors must be finite numbers with a row for each input; these have the shape {array.shape}"
        )
    largest = np.abs(array).max(axis=1, keepdims=True)
    scaled: Floats = array / np.where(largest, largest, 1)
    return scaled
