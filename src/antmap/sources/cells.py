"""The value of one cell, whatever type its table gave it."""

import ast
import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

_SURROGATE = re.compile("[\ud800-\udfff]")
_SPELLED_OBJECT = re.compile(r"""\[?\{\s*["']""")
_BETWEEN_LINKS = re.compile(r"""[,;]?\s+|[;|]|["'],?|^\[|\]$""")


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


def parsed(value: Any) -> Any:
    """The object, or list of objects, that a cell spells out in JSON or as pandas does; else the cell itself."""
    if isinstance(value, str) and _SPELLED_OBJECT.match(value):
        for parse in json.loads, ast.literal_eval:
            try:
                return parse(value)
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
    return value


def cell_links(value: object) -> list[str]:
    """A list of URLs or of objects with a URL, an object of such lists, or a cell in which any is spelled out."""
    value = parsed(value)
    if isinstance(value, Mapping):
        return [link for group in value.values() if not isinstance(group, Mapping) for link in cell_links(group)]
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        links = (link.get("url", link.get("href")) if isinstance(link, Mapping) else link for link in value)
        return [cell_text(link) for link in links]
    return [link for link in _BETWEEN_LINKS.split(cell_text(value)) if link]
