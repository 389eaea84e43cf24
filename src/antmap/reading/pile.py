"""A pile of pages that can be read more than once."""

import copy
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain

from antmap.common.errors import UsageError
from antmap.common.page import Document, Page, Skip
from antmap.common.settings import Choices, Columns, ReadOptions
from antmap.reading.digest import digest, lost_digest, map_documents
from antmap.reading.ledger import Admitted, Ledger
from antmap.reading.summaries import Summaries
from antmap.sources.given import ObjectSource
from antmap.sources.source import Source
from antmap.text.content import NoPage
from antmap.text.extract import extract
from antmap.text.links import link_urls


def _extract_pages(documents: list[Document]) -> list[Page | str]:
    """Each document as a page, or the reason why it is none."""
    pages: list[Page | str] = []
    for document in documents:
        try:
            content = extract(document)
        except NoPage as refusal:
            pages.append(str(refusal))
        else:
            text = "\n".join(content.blocks)
            links = link_urls(document, content)
            pages.append(Page(text, url=content.url, title=content.title, published=content.published, links=links))
    return pages


def _lost_page(_: Document, reason: str) -> list[Page | str]:
    return [reason]


class Pile:
    """The pages of some sources. Iterating gives each as a `Page`, before templates are removed."""

    def __init__(self, sources: list[Source], choices: Choices, jobs: int | None = None) -> None:
        ReadOptions.of(choices)  # checks them
        self.sources = [source.changed(choices=choices) for source in sources]
        self.jobs = jobs
        self._accounts: list[Ledger] = []  # at most one; shared with the piles that `with_sources` gives

    def __repr__(self) -> str:
        return f"Pile({', '.join(repr(source.name) for source in self.sources)})"

    def with_sources(self, sources: list[Source]) -> "Pile":
        pile = copy.copy(self)
        pile.sources = sources
        return pile

    @property
    def account(self) -> Ledger:
        """The account of the last whole reading. If there was none, the pile is read now."""
        if not self._accounts:
            for _ in self:
                pass
        return self._accounts[0]

    @account.setter
    def account(self, ledger: Ledger) -> None:
        self._accounts[:] = [ledger]

    @property
    def skipped(self) -> list[Skip]:
        """The documents that did not become pages."""
        return self.account.skips

    def _documents(self, bodies: Collection[int]) -> Iterator[Document]:
        return (document for body, document in enumerate(Ledger(self.sources).documents()) if body in bodies)

    def _finalise(self, ledger: Ledger) -> None:
        """Only the captures that compete with others are parsed for that."""
        bodies = sorted(ledger.contested_bodies())
        documents = self._documents(set(bodies)) if bodies else []
        digests = map_documents(digest, documents, jobs=self.jobs, on_lost=lost_digest)
        summaries = Summaries.joined([part.summaries for part in digests])
        refusals = {bodies[row]: reason for row, reason in summaries.refusals().items()}
        fingerprints = dict(zip(bodies, map(bytes, summaries.fingerprint), strict=False))
        ledger.finalise(refusals, lambda body: fingerprints.get(body, body))

    def __iter__(self) -> Iterator[Page]:
        # A first pass, which parses no page, decides the ids and the captures that count.
        ledger = Ledger(self.sources)
        for _ in ledger.documents():
            pass
        self._finalise(ledger)
        ledger.warn()
        users: dict[int, list[Admitted]] = {}
        for page in ledger.admitted:
            users.setdefault(page.body, []).append(page)
        batches = map_documents(_extract_pages, self._documents(users), jobs=self.jobs, on_lost=_lost_page)
        refusals = []
        for body, found in zip(sorted(users), chain.from_iterable(batches), strict=False):
            for page in users[body]:
                known = page.document
                if isinstance(found, str):
                    refusals.append((page, found))
                else:
                    url = known.url or found.url
                    yield replace(found, id=known.id, url=url, date=known.date, kept=dict(known.kept))
        ledger.reject(refusals)
        self._accounts[:] = [ledger]


def as_pile(pages: object, columns: Columns | None, source: str | None) -> Pile:
    if not isinstance(pages, Pile):
        return Pile([ObjectSource(pages, source)], (columns or Columns()).choices())
    if columns:
        raise UsageError("for files, pass `columns` to antmap.read")
    return pages
