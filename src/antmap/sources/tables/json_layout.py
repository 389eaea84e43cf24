"""Where the pages are in a JSON value: in the object itself, or in a list somewhere inside it."""

from statistics import median
from typing import Any, NamedTuple

from antmap.common.settings import Columns
from antmap.sources.cells import cell_text
from antmap.sources.columns import role_by_name, with_nested_fields

_DEEPEST = 3  # objects around the list, as in {"data": {"search": {"results": [...]}}}
_ROWS_LOOKED_AT = 20


class _Size(NamedTuple):
    """How much of a page an object is."""

    text: int  # characters of full text
    words: int  # characters of that, of its summary and of its title
    is_named: bool  # it has a title or a URL


def find_rows(value: Any, columns: Columns, depth: int = 0) -> list[Any]:
    """The rows of an answer such as {"query": ..., "results": [...]} or {"id": {...}, ...}, or of one article."""
    if isinstance(value, list):
        is_rows = not depth or any(_has_known_field(item, columns) for item in value[:_ROWS_LOOKED_AT])
        return value if is_rows else []
    if not isinstance(value, dict) or depth > _DEEPEST:
        return []
    own = _size(value, columns)
    rows = _inner_rows(value, columns, depth, own)
    if not own.text:
        # A feed has a title and a description too, but its items have more to say.
        return [value] if own.words >= max(_words(rows, columns), 1) else rows
    if not rows or rows[0] in value.values():
        return [value]
    # An article's comments, sections and related links are parts of it. Longer pages of their own are not.
    sizes = [_size(row, columns) for row in rows[:_ROWS_LOOKED_AT]]
    are_pages = median(size.text for size in sizes) > own.text and (sizes[0].is_named or not own.is_named)
    if not are_pages:
        return [value]
    return [value, *rows] if own.is_named else rows


def _inner_rows(value: dict[str, Any], columns: Columns, depth: int, own: _Size) -> list[Any]:
    if len(value) > 1 and not own.text and all(_has_known_field(item, columns) for item in value.values()):
        return [{"id": key, **item} for key, item in value.items()]
    inner = (find_rows(item, columns, depth + 1) for name, item in value.items() if name != "links")
    return max(inner, key=lambda rows: (_words(rows, columns), len(rows)), default=[])


def _has_known_field(item: Any, columns: Columns) -> bool:
    return isinstance(item, dict) and any(role_by_name(name, columns) for name in with_nested_fields(item, columns))


def _size(item: Any, columns: Columns) -> _Size:
    lengths: dict[str, int] = {}
    for name, value in with_nested_fields(item, columns).items() if isinstance(item, dict) else ():
        is_text = isinstance(value, str) or (isinstance(value, list) and all(isinstance(part, str) for part in value))
        if is_text and (role := role_by_name(name, columns)):
            lengths[role] = max(lengths.get(role, 0), len(cell_text(value)))
    text = max(lengths.get(role, 0) for role in ("text", "markdown", "html"))
    words = text + lengths.get("summary", 0) + lengths.get("title", 0)
    return _Size(text, words, "title" in lengths or "url" in lengths)


def _words(rows: list[Any], columns: Columns) -> float:
    """An estimate, from the first rows."""
    first = rows[:_ROWS_LOOKED_AT]
    return sum(_size(row, columns).words for row in first) * len(rows) / max(len(first), 1)
