"""Rows of any table, as documents."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, TypeAlias

from antmap.common import urls
from antmap.common.page import Document, Entry, Notice, Skip
from antmap.common.settings import Columns
from antmap.sources import kinds
from antmap.sources.cells import cell_links, cell_text
from antmap.sources.columns import (
    RoleFinder,
    Roles,
    check_columns,
    describe_roles,
    misleading_names,
    with_nested_fields,
    without_absent,
)
from antmap.sources.date_column import DateColumn
from antmap.sources.inline_markup import without_markup

_ROWS_THAT_SHOW_THE_COLUMNS = 1000  # rows of JSON may lack columns that later ones have
_NO_URL = ("-", "#", "n/a", "na", "none", "null", "nan", "unknown")
_LONGEST_ERROR = 200  # crawlers add a traceback


@dataclass(frozen=True)
class BadRow:
    """A row that could not be parsed. The reason names its line."""

    reason: str


Row: TypeAlias = Mapping[str, Any] | Document | BadRow


def read_rows(
    rows: Iterable[Row],
    source: str,
    label: str,
    columns: Columns,
    optional: Collection[str] = (),
    *,
    may_be_index: bool = False,
) -> Iterator[Entry]:
    """A document or a skip for each row.

    `optional` are the choices, such as "id_column", that are dropped if the rows lack that column.
    `may_be_index` says that the table may be the search index of a site whose pages lie around it.
    """
    rows = iter(rows)
    first = list(islice(rows, _ROWS_THAT_SHOW_THE_COLUMNS))
    sample = [with_nested_fields(row, columns) for row in first if isinstance(row, Mapping)]
    columns = without_absent(columns, sample, optional)
    find_roles = RoleFinder(columns, misleading_names(sample))
    if found := [find_roles(row)[1] for row in first if isinstance(row, Mapping)]:
        check_columns(list(dict.fromkeys(chain.from_iterable(find_roles.known))), found, columns)
        yield Notice(f"{source}: {describe_roles(find_roles.known.values())}", is_warning=False)
    table = _Table(source, sample, may_be_index)
    bad_rows = 0
    first_fault = ""
    for number, row in enumerate(chain(first, rows), 1):
        if isinstance(row, BadRow):
            bad_rows = bad_rows + 1
            first_fault = first_fault or row.reason
            yield Skip(str(number), row.reason, source)
        elif isinstance(row, Document):
            row.is_numbered = not (row.id or row.url)
            row.id = row.id or row.url or str(number)
            row.source = source
            yield row
        else:
            flat, roles = find_roles(row)
            yield table.entry(flat, roles, number)
    if bad_rows:
        others = f"; {bad_rows - 1:,} more rows are skipped for such faults" if bad_rows > 1 else "; it is skipped"
        yield Notice(f"{label}: {first_fault}{others}", gap=source)
    for dates in table.date_columns.values():
        yield from (Notice(f"{label}: {warning}") for warning in dates.warnings())


def _cell(row: Mapping[str, Any], roles: Roles, role: str) -> str:
    return cell_text(row[roles.names[role]]).strip() if role in roles.names else ""


class _Table:
    """Turns rows into entries, and holds what one row's dates say about another's."""

    def __init__(self, source: str, sample: Sequence[Mapping[str, Any]], may_be_index: bool) -> None:
        self._source = source
        self._sample = sample
        self._may_be_index = may_be_index
        self.date_columns: dict[str, DateColumn] = {}

    def entry(self, row: Mapping[str, Any], roles: Roles, number: int) -> Document | Skip:
        names = roles.names
        url = urls.without_credentials(_cell(row, roles, "url")) if "url" in names else ""
        if url.lower() in _NO_URL:
            url = ""
        own_id = (urls.without_credentials(_cell(row, roles, "id")) if "id" in names else "") or url
        document = Document(own_id or str(number), self._source, "text", "", url, is_numbered=not own_id)
        _fill_body(document, row, roles)
        if ("status" in names or "error" in names) and (skip := _failed_fetch(document, row, roles)):
            return skip
        if not roles.has_content:
            return Skip(document.id, "the row has no text, HTML or title", self._source)
        if "title" in names:
            document.title = without_markup(cell_text(row[names["title"]]))
        if "date" in names or "published" in names:
            self._fill_dates(document, row, names.get("date"), names.get("published"))
        if roles.links:
            document.links = [link for name in roles.links for link in cell_links(row[name])]
        if roles.kept:
            document.kept = {name: urls.without_secrets(cell_text(row[column])) for name, column in roles.kept.items()}
        if self._may_be_index:
            document.indexed_path = url or _cell(row, roles, "path") or ("" if own_id.isdecimal() else own_id)
        return document

    def _fill_dates(
        self, document: Document, row: Mapping[str, Any], captured: str | None, published: str | None
    ) -> None:
        if captured:
            document.date, stated = self._dates(captured).read(row[captured])
            if published == captured:
                document.published = stated
        if published and published != captured:
            document.published = self._dates(published).read(row[published])[1]

    def _dates(self, name: str) -> DateColumn:
        if name not in self.date_columns:
            self.date_columns[name] = DateColumn(name, (row.get(name) for row in self._sample))
        return self.date_columns[name]


def _fill_body(document: Document, row: Mapping[str, Any], roles: Roles) -> None:
    for name, format in roles.bodies:
        value = row[name]
        if format == "html" and isinstance(value, bytes):  # the page itself names its encoding
            document.format = format
            document.body = value
            return
        text = cell_text(value)
        if not text or text.isspace():
            continue
        if format != "text":
            document.format = format
            document.body = text
        elif "<" in text and kinds.looks_like_html(text):
            document.format = "html"
            document.body = text
        else:
            document.body = without_markup(text)
        return


def _failed_fetch(document: Document, row: Mapping[str, Any], roles: Roles) -> Skip | None:
    """The skip for a row in which a crawler says that it got no page."""
    status = _cell(row, roles, "status")
    success = _cell(row, roles, "success").lower()
    # Crawl4AI gives the status of a redirect with the page that it led to.
    if status.startswith(("4", "5")) or (status.startswith("3") and success != "true"):
        number = int(status) if status.isdecimal() else 0
        return Skip(document.id, f"the server gave no page (HTTP {status})", document.source, number)
    error = _cell(row, roles, "error")
    if error and document.url and (success == "false" or (roles.bodies and not document.body) or not roles.has_content):
        reason = " ".join(error.split())[:_LONGEST_ERROR]
        return Skip(document.id, f"the crawler got no page: {reason}", document.source)
    return None
