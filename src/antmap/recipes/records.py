"""A corpus as the records of a result, before any page has a topic."""

import Stemmer
from icu4py import icu_version

from antmap.result import PlacedPage, Result, SourceRecord
from antmap.settings import Settings
from antmap.text.corpus import Corpus
from antmap.version import READING_VERSION, __version__

_EXCERPT_CHARACTERS = 240


def reading_versions() -> dict[str, str]:
    return {"antmap": __version__, "reading": READING_VERSION, "stemmer": Stemmer.version(), "ICU": icu_version}


def _excerpt(opening: str) -> str:
    if len(opening) <= _EXCERPT_CHARACTERS:
        return opening
    cut = opening.rfind(" ", _EXCERPT_CHARACTERS - 30, _EXCERPT_CHARACTERS)
    return opening[: cut if cut > 0 else _EXCERPT_CHARACTERS - 1] + "…"


def start_result(corpus: Corpus, settings: Settings) -> Result:
    read, ledger = corpus.read, corpus.read.ledger
    found = read.pages, read.summaries, corpus.languages, corpus.word_counts.tolist(), corpus.openings
    pages = [
        PlacedPage(
            id=page.document.id,
            url=page.document.url or summary.claimed_url,
            title=summary.title,
            language=language,
            date=page.document.date,
            word_count=word_count,
            source=page.document.source,
            excerpt=_excerpt(opening),
            file=ledger.sources[page.origin].file_of(page.document, page.own_id),
            kept=dict(page.document.kept),
            position=page.position,
        )
        for page, summary, language, word_count, opening in zip(*found, strict=True)
    ]
    return Result(
        pages=pages,
        topics=[],
        skipped=[skip for _, skip in sorted(ledger.skipped.items())],
        link_suggestions=[],
        sources=[
            SourceRecord(source.name, key, source.folder)
            for source, key in zip(ledger.sources, read.source_keys(), strict=True)
        ],
        settings=settings,
        non_pages=dict(ledger.non_pages),
        notes=ledger.notes,
        versions=reading_versions(),
        inputs=ledger.inputs,
        index=corpus.index,
    )
