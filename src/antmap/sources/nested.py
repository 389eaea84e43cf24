"""Fields that an export keeps inside an object, such as a page's title in `metadata`."""

from collections.abc import Iterable, Mapping
from typing import Any

from antmap.sources.cells import parsed
from antmap.sources.column_names import BODY_ROLES, fold, is_group, usual

_DEEPEST = 3  # data.metadata.title has two objects around it


def may_nest(name: str, chosen: Iterable[str]) -> bool:
    """Whether fields of use may lie inside a column: by its name, or since the user has `chosen` one in it."""
    if is_group(name) or usual(f"{name}.rendered"):
        return True
    return any(fold(other).startswith(fold(name)) and fold(other) != fold(name) for other in chosen)


def flattened(row: Mapping[str, Any], names: Iterable[str], chosen: Iterable[str]) -> Mapping[str, Any]:
    """The row, with a column such as metadata.title for each field of the objects in the columns `names`."""
    fields: dict[str, Any] = {}
    for name in names:
        value = row[name]
        if not isinstance(value, str) or value.startswith("{"):
            _add_fields(fields, name, parsed(value), chosen, 1)
    return {**row, **fields} if fields else row


def _add_fields(fields: dict[str, Any], path: str, value: object, chosen: Iterable[str], depth: int) -> None:
    if not isinstance(value, Mapping) or depth > _DEEPEST:
        return
    for name, inner in value.items():
        inner_path = f"{path}.{name}"
        # Crawlers copy every <meta> tag, so that with all fields no two rows would have the same columns.
        if usual(inner_path) or any(fold(inner_path) == fold(other) for other in chosen):
            fields[inner_path] = inner
        _add_fields(fields, inner_path, inner, chosen, depth + 1)


def wrappers(row: Mapping[str, Any]) -> set[str]:
    """The columns of a flattened row that only hold the object in which its text or title lies."""
    found = set()
    for name in row:
        outer = name.rpartition(".")[0]
        inner_role = usual(name)
        has_words = inner_role is not None and (inner_role.role in BODY_ROLES or name.endswith(".rendered"))
        if has_words and isinstance(parsed(row.get(outer)), Mapping):
            found.add(outer)
    return found
