"""The account of all that the sources gave, from which each document gets its final id or its reason to be skipped.

Which capture of a URL is the latest, and which ids collide, is known only when everything has been seen.
"""

import posixpath
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from antmap.common import limits
from antmap.common.errors import AntmapWarning, UsageError
from antmap.common.page import Document, Entry, NonPage, Notice, Skip
from antmap.common.settings import ReadOptions
from antmap.sources.files import is_excluded
from antmap.sources.source import Source

# What browsers call the folder beside a saved page, in their commonest languages.
_ASSET_FOLDER = re.compile(r"(?:_files|\.files|-Dateien|_fichiers|_archivos|_arquivos|_bestanden|_pliki|-filer)/")


@dataclass(slots=True)
class Admitted:
    """A document that becomes a page, unless its text turns out to be of no use."""

    document: Document  # with its final id, and without its body
    position: int  # among all inputs
    body: int  # which of the documents that were handed out holds its text
    origin: int  # which of the sources gave it
    own_id: str  # as that source gave it
    own_path: str  # the same, and where the source holds several tables or archives, in which


class Ledger:
    def __init__(self, sources: list[Source], options: ReadOptions) -> None:
        self.sources = sources
        self.options = options
        self.admitted: list[Admitted] = []
        self.skipped: dict[int, Skip] = {}  # by position
        self.non_pages: Counter[str] = Counter()
        self.notices: list[Notice] = []
        self.inputs = 0
        self._bodies = 0

    def documents(self) -> Iterator[Document]:
        """Read the sources, and hand out each document that has a body. Ids are final only at the end."""
        for origin, source in enumerate(self.sources):
            yield from self.record(origin, screened(source.entries(self.options), self.options))
        self.finalise()

    def record(self, origin: int, entries: Iterable[Entry]) -> Iterator[Document]:
        """Enter what one of the sources gave, and pass on each document that has a body."""
        for entry in entries:
            if isinstance(entry, NonPage):
                self.non_pages[entry.kind] += 1
            elif isinstance(entry, Notice):
                self.notices.append(entry)
            elif isinstance(entry, Skip):
                self.skipped[self.inputs] = entry
                self.inputs += 1
            else:
                path = f"{entry.source.removeprefix(self.sources[origin].name)}/{entry.id}"
                self.admitted.append(Admitted(without_body(entry), self.inputs, self._bodies, origin, entry.id, path))
                self.inputs += 1
                if entry.format != "revisit":
                    self._bodies += 1
                    yield entry

    @property
    def notes(self) -> list[str]:
        return [notice.text for notice in self.notices if not notice.is_warning]

    @property
    def skips(self) -> list[Skip]:
        """In the order of the input."""
        return [skip for _, skip in sorted(self.skipped.items())]

    def warn(self) -> None:
        for notice in self.notices:
            if notice.is_warning:
                warnings.warn(" ".join(notice.text.split()), AntmapWarning, stacklevel=4)

    def reject(self, reasons: Iterable[tuple[Admitted, str]]) -> None:
        for page, reason in reasons:
            self.skipped[page.position] = Skip(page.document.id, reason, page.document.source)
        self.admitted = [page for page in self.admitted if page.position not in self.skipped]

    def finalise(self) -> None:
        """Choose among the captures and make the ids unique, once every source has been read."""
        self._check_kept_columns()
        self._drop_saved_parts()
        self.reject(self._resolve_revisits())
        self.reject(self._outside_dates())
        if self.options.captures == "latest":
            self.reject(self._earlier_captures())
        self._make_ids_unique()

    def _check_kept_columns(self) -> None:
        for name in self.options.columns.keep:
            if self.admitted and not any(name in page.document.kept for page in self.admitted):
                raise UsageError(f"no source has a column {name!r} to keep")

    def _drop_saved_parts(self) -> None:
        """The frames and adverts in the folder beside a saved page are parts of it."""
        files = [page for page in self.admitted if page.document.is_file]
        saved = {(page.document.source, posixpath.splitext(page.own_id)[0]) for page in files}
        self.reject(
            (page, f"a part of the saved page {page.own_id[: folder.start()]}")
            for page in files
            if (folder := _ASSET_FOLDER.search(page.own_id))
            and (page.document.source, page.own_id[: folder.start()]) in saved
        )

    def _resolve_revisits(self) -> Iterator[tuple[Admitted, str]]:
        originals = (
            page for page in self.admitted if page.document.payload_digest and page.document.format != "revisit"
        )
        bodies = {page.document.payload_digest: page.body for page in originals}
        for page in self.admitted:
            if page.document.format == "revisit":
                page.body = bodies.get(page.document.payload_digest, -1)
                if page.body < 0:
                    yield page, f"a revisit on {page.document.date} that repeats a capture which is not among the pages"

    def _outside_dates(self) -> Iterator[tuple[Admitted, str]]:
        since = self.options.since
        until = self.options.until
        if not since and not until:
            return
        for page in self.admitted:
            date = page.document.date
            if not date:
                yield page, "has no date for --since or --until to go by"
            elif date < since[: len(date)]:
                yield page, f"captured on {date}, before --since"
            elif date[: len(until)] > until:
                yield page, f"captured on {date}, after --until"

    def _earlier_captures(self) -> Iterator[tuple[Admitted, str]]:
        def recency(page: Admitted) -> tuple[str, str, str]:
            return page.document.date, page.document.source, page.document.payload_digest

        captures = sorted((page for page in self.admitted if page.document.is_capture), key=recency)
        latest = {page.document.url: page for page in captures}
        for page in captures:
            if (last := latest[page.document.url]) is not page:
                yield page, f"captured on {page.document.date}; the capture of {last.document.date} is used"

    def _make_ids_unique(self) -> None:
        """Every page of a collision is renamed, so that ids do not depend on the order of the sources."""
        documents = [page.document for page in self.admitted]
        for same in _collisions(documents):
            for document in same:
                if document.is_capture:
                    document.id = f"{document.id} {document.date}"
        for same in _collisions(documents):
            if len({document.source for document in same}) > 1:
                for document in same:
                    is_own_source = document.is_file and document.source.endswith(f"/{document.id}")
                    document.id = document.source if is_own_source else f"{document.source}/{document.id}"
        while collisions := _collisions(documents):
            for same in collisions:
                for number, document in enumerate(same[1:], 2):
                    document.id = f"{document.id} ({number})"


def screened(entries: Iterable[Entry], options: ReadOptions) -> Iterator[Entry]:
    """The checks that are the same for the documents of every source."""
    for entry in entries:
        if not isinstance(entry, Document):
            yield entry
        elif options.exclude and not entry.is_file and is_excluded(entry.url or entry.id, options.exclude):
            yield NonPage("excluded")
        else:
            yield Skip(entry.id, limits.PAGE_TOO_LARGE, entry.source) if len(entry.body) > limits.PAGE_BYTES else entry


def without_body(document: Document) -> Document:
    # Spelled out, since dataclasses.replace would take longer than parsing a row of JSON.
    return Document(
        document.id,
        document.source,
        document.format,
        "",
        url=document.url,
        date=document.date,
        kept=document.kept,
        is_file=document.is_file,
        is_capture=document.is_capture,
        payload_digest=document.payload_digest,
        is_numbered=document.is_numbered,
    )


def _collisions(documents: list[Document]) -> list[list[Document]]:
    counts = Counter(document.id for document in documents)
    groups: dict[str, list[Document]] = {}
    if len(counts) < len(documents):
        for document in documents:
            if counts[document.id] > 1:
                groups.setdefault(document.id, []).append(document)
    return list(groups.values())
