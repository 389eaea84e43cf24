"""Rows of any table, as documents."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, TypeAlias

from antmap.common import urls
from antmap.common.page import Document, Entry, Notice, Skip
from antmap.common.settings import Columns
from antmap.sources import kinds
from antmap.sources.columns import Roles, assign_roles, check_columns, false_addresses, without_absent
from antmap.sources.dates import iso_date

_ROWS_THAT_SHOW_THE_COLUMNS = 1000  # rows of JSON may lack columns that later ones have
_NO_URL = ("-", "#", "n/a", "na", "none", "null", "nan", "unknown")
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class BadRow:
    """A row that could not be parsed. The reason names its line."""

    reason: str


Row: TypeAlias = Mapping[str, Any] | Document | BadRow


def cell_text(value: object) -> str:
    """Any cell as text. The ways in which tables say "nothing" all give ""."""
    if isinstance(value, str):
        # JSON can spell half of a surrogate pair, which no file or database can hold.
        return value if value.isascii() else _SURROGATE.sub("\ufffd", value)
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return ""
    if isinstance(value, float):  # spreadsheets hold whole numbers as floats
        return "" if value != value else str(int(value)) if value.is_integer() else str(value)
    if isinstance(value, bytes):
        return value.decode("utf-8", "replace")
    if isinstance(value, Mapping):  # WordPress wraps its fields
        return cell_text(
            value["rendered"] if "rendered" in value else json.dumps(value, ensure_ascii=False, default=str)
        )
    return "\n".join(map(cell_text, value)) if isinstance(value, Iterable) else str(value)


def _links(value: object) -> list[str]:
    """A list of URLs or of objects with a URL, or a cell in which either is spelled out."""
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping):
        links = (link.get("url", link.get("href")) if isinstance(link, Mapping) else link for link in value)
        return [cell_text(link) for link in links]
    return [link for link in re.split(r"""[,;]?\s+|[;|]|["'],?|^\[|\]$""", cell_text(value)) if link]


def _document(row: Mapping[str, Any], roles: Roles, number: int, source: str) -> Document | Skip:
    def cell(role: str) -> str:
        return cell_text(row[roles.names[role]]) if role in roles.names else ""

    url = urls.without_credentials(cell("url").strip())
    if url.lower() in _NO_URL:
        url = ""
    own_id = urls.without_credentials(cell("id").strip()) or url
    id = own_id or str(number)
    if not roles.has_content:
        return Skip(id, "the row has no text, HTML or title", source)
    status = cell("status").strip()
    if status.startswith(("3", "4", "5")):
        return Skip(id, f"the server gave no page (HTTP {status})", source, int(status) if status.isdecimal() else 0)
    document = Document(id, source, "text", cell("text"), url, cell("title"), is_numbered=not own_id)
    if not document.body.strip() and "html" in roles.names:
        markup = row[roles.names["html"]]
        document.format = "html"
        document.body = markup if isinstance(markup, bytes) else cell_text(markup)
    elif kinds.looks_like_html(str(document.body)):
        document.format = "html"
    if "date" in roles.names:
        document.date = iso_date(cell("date"))
    if "links" in roles.names:
        document.links = _links(row[roles.names["links"]])
    document.kept = {name: urls.without_secrets(cell_text(row[column])) for name, column in roles.kept.items()}
    return document


def read_rows(
    rows: Iterable[Row], source: str, label: str, columns: Columns, optional: Collection[str] = ()
) -> Iterator[Entry]:
    """A document or a skip for each row. Rows of JSON need not all have the same columns.

    `optional` are the choices, such as "id_column", that are dropped if the rows lack that column.
    """
    rows = iter(rows)
    first = list(islice(rows, _ROWS_THAT_SHOW_THE_COLUMNS))
    sample = [row for row in first if isinstance(row, Mapping)]
    columns = without_absent(columns, sample, optional)
    ignored = false_addresses(sample)
    known: dict[tuple[str, ...], Roles] = {}

    def roles_of(row: Mapping[str, Any]) -> Roles:
        names = tuple(row)
        if names not in known:
            known[names] = assign_roles(row, columns, ignored)
        return known[names]

    if found := list(map(roles_of, sample)):
        check_columns(list(dict.fromkeys(chain.from_iterable(known))), found, columns)
        used = Roles({role: name for roles in known.values() for role, name in roles.names.items()}, {})
        yield Notice(f"{source}: {used.describe()}", is_warning=False)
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
            yield _document(row, roles_of(row), number, source)
    if bad_rows:
        others = f"; {bad_rows - 1:,} more rows are skipped for such faults" if bad_rows > 1 else "; it is skipped"
        yield Notice(f"{label}: {first_fault}{others}", gap=source)
