"""The first stage of every method: a pile is read into a state that has no topics yet."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from antmap.common.arrays import Floats
from antmap.common.errors import UsageError
from antmap.common.kernel import load_kernels
from antmap.common.progress import Progress
from antmap.common.settings import PAPER_PAGE_LIMIT, Settings
from antmap.common.wording import counted
from antmap.pipeline.encoding import with_encoded
from antmap.reading.corpus import finish
from antmap.reading.gather import Gathered, gather, no_pages
from antmap.reading.pile import Pile
from antmap.records.categories import Category
from antmap.records.removals import Removals
from antmap.records.texts import Texts
from antmap.sites.translations import with_translations
from antmap.store.state import State
from antmap.text.terms import Terms

_TOO_MANY = f"the paper's method keeps every distance, and so has a limit of {PAPER_PAGE_LIMIT:,} pages"


def read_pile(pile: Pile, settings: Settings, jobs: int | None, progress: Progress) -> Gathered:
    """Read a pile in the way of the chosen method, and check that it suits the settings."""
    read = gather(
        pile,
        jobs,
        progress,
        meanwhile=partial(load_kernels, progress),
        whole=settings.paper is not None,
        keep_text=settings.keep_text,
        limit=(PAPER_PAGE_LIMIT, _TOO_MANY) if settings.paper else None,
    )
    if not len(read):
        raise no_pages(read.ledger)
    check_number_of_topics(settings.topics, len(read))
    load_kernels(progress)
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


def start_state(
    read: Gathered, settings: Settings, progress: Progress, vectors: Floats | None = None
) -> tuple[State, Terms]:
    """Also returns the running text for the names. It is all that is kept of `read`, which can take gigabytes."""
    progress("Cleaning the texts", 0, None)
    corpus = finish(read, settings)
    if not settings.paper:
        pages, index = with_translations(corpus.pages, corpus.index, corpus.rules.languages.found)
        corpus = replace(corpus, pages=pages, index=index)
    corpus, notes = with_encoded(corpus, settings, vectors, progress)
    settings = replace(settings, embed=bool(corpus.rules.encoder))
    texts = Texts()
    if settings.keep_text:
        texts = texts.with_spooled(corpus.spool, corpus.pages.key.tolist(), corpus.text_numbers.tolist())
    state = State(
        pages=corpus.pages,
        topics=[],
        gaps=[],
        removals=Removals.none(),
        skipped=corpus.ledger.skips,
        link_suggestions=[],
        dead_links=corpus.dead_links,
        sources=corpus.sources,
        history=[],
        steps=[],
        texts=texts,
        index=corpus.index,
        rules=corpus.rules,
        model=None,
        settings=settings,
        non_pages=dict(corpus.ledger.non_pages),
        notes=[*corpus.ledger.notes, *notes],
        has_structure=True,
        leftovers=None,
        listings=None,
        inputs=corpus.ledger.inputs,
        topics_ever=0,
        origin=None,
    )
    return state, corpus.terms
