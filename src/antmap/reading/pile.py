"""A pile of pages that can be read more than once."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from antmap.common.page import Document, Page, Skip
from antmap.common.settings import ReadOptions
from antmap.reading.digest import map_documents
from antmap.reading.ledger import Admitted, Ledger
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
            pages.append(Page(text, url=content.url, title=content.title, links=links))
    return pages


def _lost_page(_: Document, reason: str) -> list[Page | str]:
    return [reason]


class Pile:
    """The pages of some sources. Iterating gives each as a `Page`, before templates are removed."""

    def __init__(self, sources: list[Source], options: ReadOptions, jobs: int | None = None) -> None:
        self.sources = sources
        self.options = options
        self.jobs = jobs
        self._account: Ledger | None = None

    def __repr__(self) -> str:
        return f"Pile({', '.join(repr(source.name) for source in self.sources)})"

    @property
    def account(self) -> Ledger:
        """The account of the last whole reading. If there was none, the pile is read now."""
        if self._account is None:
            for _ in self:
                pass
        assert self._account is not None
        return self._account

    @account.setter
    def account(self, ledger: Ledger) -> None:
        self._account = ledger

    @property
    def skipped(self) -> list[Skip]:
        """The documents that did not become pages."""
        return self.account.skips

    def __iter__(self) -> Iterator[Page]:
        # A first pass, which parses no page, decides the ids and the captures that count.
        ledger = Ledger(self.sources, self.options)
        for _ in ledger.documents():
            pass
        ledger.warn()
        users: dict[int, list[Admitted]] = {}
        for page in ledger.admitted:
            users.setdefault(page.body, []).append(page)
        again = enumerate(Ledger(self.sources, self.options).documents())
        wanted = (document for body, document in again if body in users)
        batches = map_documents(_extract_pages, wanted, jobs=self.jobs, on_lost=_lost_page)
        refusals = []
        for body, found in zip(sorted(users), chain.from_iterable(batches), strict=False):
            for page in users[body]:
                known = page.document
                if isinstance(found, str):
                    refusals.append((page, found))
                else:
                    yield replace(found, id=known.id, url=known.url or found.url, date=known.date, kept=known.kept)
        ledger.reject(refusals)
        self._account = ledger
