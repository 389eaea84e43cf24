"""Which column of a table holds what."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from antmap.common.errors import UsageError
from antmap.common.page import Format
from antmap.common.settings import COLUMN_ROLES, Columns
from antmap.sources.cells import cell_text
from antmap.sources.column_names import BODY_ROLES, Usual, fold, is_part_of_links, usual
from antmap.sources.nested import flattened, may_nest, wrappers

_HELPING_ROLES = ("success", "error", "path")  # their names are too common to mark a header, or to be listed
_LONGEST_NAME = 100
# A scheme, a path, or a host name; no postal, e-mail or IP address.
_URL_LIKE = re.compile(r"[a-z][a-z0-9+.-]*://|/\S*$|(?:[\w-]+\.)+[a-z]{2,}(?:[:/?]\S*)?$", re.IGNORECASE)
_MEDIA_TYPE = re.compile(r"(?:text|image|application)/[\w.+-]+(?:;.{0,40})?")
_COUNT = re.compile(r"\d[\d,.]*")


def _given(columns: Columns) -> dict[str, str]:
    return {role: name for role in COLUMN_ROLES if (name := getattr(columns, role))}


def chosen_names(columns: Columns) -> tuple[str, ...]:
    """All the columns that the user has named."""
    return (*_given(columns).values(), *columns.keep)


def role_by_name(name: str, columns: Columns) -> str:
    """What a column of this name would hold, or "kept"; "" if the name says nothing."""
    if len(name) >= _LONGEST_NAME:
        return ""
    for role, given in _given(columns).items():
        if fold(name) == fold(given):
            return role
    if (found := usual(name)) and found.role not in _HELPING_ROLES:
        return found.role
    return "kept" if any(fold(name) == fold(kept) for kept in columns.keep) else ""


def _find(name: str, names: list[str]) -> str | None:
    return name if name in names else next((other for other in names if fold(other) == fold(name)), None)


def _listed(names: Iterable[str]) -> str:
    shown = [repr(name[:40]) for name in names]
    return ", ".join(shown[:30]) + (f" and {len(shown) - 30} more" if len(shown) > 30 else "")


@dataclass(frozen=True)
class Roles:
    """The name of the column that has each role, and of each column to keep."""

    names: dict[str, str]
    kept: dict[str, str]
    bodies: list[tuple[str, Format]]  # the first of these columns that is not empty holds a row's text
    links: list[str]

    @property
    def has_content(self) -> bool:
        return bool(self.bodies) or "title" in self.names


def describe_roles(found: Iterable[Roles]) -> str:
    names = {role: name for roles in found for role, name in roles.names.items() if role not in _HELPING_ROLES}
    used = ", ".join(f"{role} from {name!r}" for role, name in names.items())
    return used if any(role in names for role in BODY_ROLES) else f"titles only, no text; {used}"


class RoleFinder:
    """Finds the roles once for each set of columns, since rows of JSON need not all have the same."""

    def __init__(self, columns: Columns, ignored: Collection[str] = ()) -> None:
        """The `ignored` columns get no role by their name alone."""
        self._columns = columns
        self._chosen = chosen_names(columns)
        self._ignored = ignored
        self._nesting: dict[tuple[str, ...], list[str]] = {}
        self.known: dict[tuple[str, ...], Roles] = {}

    def __call__(self, row: Mapping[str, Any]) -> tuple[Mapping[str, Any], Roles]:
        """The row with its nested fields as columns, and their roles."""
        names = tuple(row)
        nesting = self._nesting.get(names)
        if nesting is None:
            nesting = self._nesting[names] = [name for name in names if may_nest(name, self._chosen)]
        if nesting and (flat := flattened(row, nesting, self._chosen)) is not row:
            row = flat
            names = tuple(row)
        roles = self.known.get(names)
        if roles is None:
            roles = self.known[names] = _assign_roles(list(names), self._columns, {*self._ignored, *wrappers(row)})
        return row, roles


def with_nested_fields(row: Mapping[str, Any], columns: Columns) -> Mapping[str, Any]:
    chosen = chosen_names(columns)
    return flattened(row, [name for name in row if may_nest(name, chosen)], chosen)


def _assign_roles(names: list[str], columns: Columns, ignored: Collection[str]) -> Roles:
    given = _given(columns)
    if "date" in given:  # the option is for the date of publication
        given["published"] = given.pop("date")
    roles = {role: found for role, name in given.items() if (found := _find(name, names))}
    decided = {*given, *(BODY_ROLES if columns.text or columns.html else ())}
    candidates: dict[str, dict[str, Usual]] = {}
    for name in names:
        meaning = usual(name)
        if meaning and meaning.role not in decided and name not in ignored:
            is_free = name not in roles.values() or (meaning.role == "date" and name == roles.get("published"))
            if is_free:
                candidates.setdefault(meaning.role, {})[name] = meaning
    # A whole page says more than its summary.
    summaries = candidates.pop("summary", {})
    if summaries and not any(role in candidates for role in BODY_ROLES):
        candidates = {"text": summaries} | candidates
    for role, meanings in candidates.items():
        best = [name for name, meaning in meanings.items() if meaning == min(meanings.values())]
        if len(best) > 1 and role in ("text", "html"):
            raise UsageError(f"the {role} could be in any of the columns {_listed(best)}; choose with --{role}-column")
        roles[role] = best[0]
    if "date" in roles and "published" not in roles and "published" not in given:
        date_name = usual(roles["date"])
        if date_name and date_name.rank == 0:  # "date" alone does not say of what
            roles["published"] = roles["date"]
    kept = {name: found for name in columns.keep if (found := _find(name, names))}
    links = [name for name in names if name == roles.get("links") or is_part_of_links(name)]
    return Roles(roles, kept, _bodies(roles, candidates.get("markdown", {})), links)


def _bodies(roles: dict[str, str], markdown_names: dict[str, Usual]) -> list[tuple[str, Format]]:
    """`text`, then Markdown, then text of another name, which beside Markdown is often a copy of it, then HTML."""
    bodies: list[tuple[str, Format]] = [
        (name, "markdown") for name in sorted(markdown_names, key=markdown_names.__getitem__)
    ]
    if name := roles.get("text"):
        meaning = usual(name)
        is_markdown = meaning is not None and meaning.role == "markdown"
        position = 0 if meaning == Usual("text", 0, 0) else len(bodies)
        bodies.insert(position, (name, "markdown" if is_markdown else "text"))
    if name := roles.get("html"):
        bodies.append((name, "html"))
    return bodies


def misleading_names(rows: Sequence[Mapping[str, object]]) -> list[str]:
    """The columns whose cells show that they do not hold what their usual name says."""
    meanings = {name: meaning for name in {name for row in rows for name in row} if (meaning := usual(name))}
    roles = {meaning.role for meaning in meanings.values()}
    ids_are_urls = "url" in roles and "id" not in roles
    found = []
    for name, (role, _, rank) in meanings.items():
        if role not in ("url", "text", "links", "published"):
            continue
        cells = [cell for row in rows if (cell := cell_text(row.get(name)).strip())]
        if role == "url":  # an Address may be a street's
            is_misleading = rank > 0 and 2 * sum(bool(_URL_LIKE.match(cell)) for cell in cells) <= len(cells)
        elif role == "text":  # some crawlers call the media type "Content"
            is_misleading = 2 * sum(bool(_MEDIA_TYPE.fullmatch(cell)) for cell in cells) > len(cells)
        elif role == "links":  # and the number of links "Outlinks"
            is_misleading = (rank > 0 or ids_are_urls) and all(map(_COUNT.fullmatch, cells)) and bool(cells)
        else:  # `published` may say whether, and not when
            is_misleading = bool(cells) and {cell.lower() for cell in cells} <= {"true", "false", "yes", "no", "0", "1"}
        if is_misleading:
            found.append(name)
    return found


def without_absent(columns: Columns, rows: Sequence[Mapping[str, object]], optional: Collection[str]) -> Columns:
    """Without the roles whose choice is `optional`, and whose column no row has."""
    names = list({name for row in rows for name in row}) if optional else []
    absent = [role for role, name in _given(columns).items() if f"{role}_column" in optional and not _find(name, names)]
    return replace(columns, **dict.fromkeys(absent))  # type: ignore[arg-type]


def check_columns(names: list[str], found: Iterable[Roles], columns: Columns) -> None:
    """Stop if the table lacks a column that was asked for, or has none with words."""
    for role, name in _given(columns).items():
        if not _find(name, names):
            raise UsageError(f"no column {name!r} for --{role}-column; the columns are {_listed(names)}")
    if not any(roles.has_content for roles in found):
        raise UsageError(f"no text, HTML or title column among {_listed(names)}; name one with --text-column")
