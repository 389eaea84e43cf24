"""What was read becomes a state that has no topics yet."""

from dataclasses import replace

from antmap.common.arrays import Floats
from antmap.common.progress import Progress
from antmap.common.settings import Settings
from antmap.pipeline.encoding import with_encoded
from antmap.reading.corpus import finish
from antmap.reading.gather import Gathered
from antmap.records.removals import Removals
from antmap.records.texts import Texts
from antmap.sites.translations import with_translations
from antmap.store.state import State
from antmap.text.terms import Terms


def start_state(
    read: Gathered, settings: Settings, progress: Progress, vectors: Floats | None = None
) -> tuple[State, Terms]:
    """Also returns the running text for the names. It is all that is kept of `read`."""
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
