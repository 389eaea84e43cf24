"""Which column of a table holds what."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from antmap.common.errors import UsageError
from antmap.common.settings import Columns

# For each role, its usual names in ranks. Two names of the best rank present are ambiguous for text and HTML.
_USUAL_NAMES = {
    "text": (
        "text",
        "content body fulltext plaintext bodytext pagetext maintext textcontent pagecontent maincontent rawtext "
        "articletext articlebody article contents markdown document",
        "snippet description metadescription abstract summary excerpt",
    ),
    "html": ("html", "rawhtml bodyhtml htmlbody contenthtml htmlcontent pagehtml pagesource"),
    "url": ("url", "address pageurl uri permalink", "link href"),
    "title": ("title", "pagetitle titletag metatitle headline", "h1 subject"),
    "id": ("id", "docid documentid pageid"),
    "date": ("date", "capturedate crawldate crawltimestamp crawledat fetchedat timestamp"),
    "links": ("links", "outlinks"),
    "status": ("statuscode httpstatus httpstatuscode",),
}
_RANKS = {
    name: (role, rank)
    for role, ranks in _USUAL_NAMES.items()
    for rank, names in enumerate(ranks)
    for name in names.split()
}
_CONTENT_ROLES = ("text", "html", "title")
# A scheme, a path, or a host name; no postal, e-mail or IP address.
_URL_LIKE = re.compile(r"[a-z][a-z0-9+.-]*://|/\S*$|(?:[\w-]+\.)+[a-z]{2,}(?:[:/?]\S*)?$", re.IGNORECASE)
_MEDIA_TYPE = re.compile(r"(?:text|image|application)/[\w.+-]+(?:;.{0,40})?")


def _fold(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def _usual(name: str) -> tuple[str, int] | None:
    # SEO crawlers number their columns: "Title 1", "H1-1".
    return _RANKS.get(_fold(name)) or _RANKS.get(_fold(name).removesuffix("1"))


def _given(columns: Columns) -> dict[str, str]:
    roles = {"text": columns.text, "html": columns.html, "url": columns.url, "title": columns.title, "id": columns.id}
    return {role: name for role, name in roles.items() if name}


def header_score(cells: Iterable[str], columns: Columns) -> int:
    """How many cells of a row are names that a header would hold."""
    given = {_fold(name) for name in (*_given(columns).values(), *columns.keep)}
    return sum(len(cell) < 100 and (_fold(cell) in given or _usual(cell) is not None) for cell in cells)


def _find(name: str, names: list[str]) -> str | None:
    return name if name in names else next((other for other in names if _fold(other) == _fold(name)), None)


def _listed(names: Iterable[str]) -> str:
    shown = [repr(name[:40]) for name in names]
    return ", ".join(shown[:30]) + (f" and {len(shown) - 30} more" if len(shown) > 30 else "")


@dataclass(frozen=True)
class Roles:
    """The name of the column that has each role, and of each column to keep."""

    names: dict[str, str]
    kept: dict[str, str]

    @property
    def has_content(self) -> bool:
        return any(role in self.names for role in _CONTENT_ROLES)

    def describe(self) -> str:
        used = ", ".join(f"{role} from {name!r}" for role, name in self.names.items())
        return used if "text" in self.names or "html" in self.names else f"titles only, no text; {used}"


def assign_roles(row: Mapping[str, object], columns: Columns, ignored: Collection[str] = ()) -> Roles:
    """The roles of the columns that `row` has. The `ignored` ones get none by their name alone."""
    names = list(row)
    given = _given(columns)
    roles = {role: found for role, name in given.items() if (found := _find(name, names))}
    taken = {*roles.values(), *ignored}
    decided = {*given, *(("text", "html") if columns.text or columns.html else ())}
    candidates: dict[str, list[tuple[int, str]]] = {}
    for name in names:
        usual = _usual(name)
        value = row[name]
        # Some crawlers' exports call the media type "Content".
        is_media_type = isinstance(value, str) and _MEDIA_TYPE.fullmatch(value)
        if usual and usual[0] not in decided and name not in taken and not is_media_type:
            candidates.setdefault(usual[0], []).append((usual[1], name))
    if "html" in candidates:  # a whole page says more than its summary
        candidates["text"] = [pair for pair in candidates.get("text", []) if pair[0] < 2]
    for role, ranked in candidates.items():
        best = [name for rank, name in ranked if rank == min(ranked)[0]]
        if len(best) > 1 and role in ("text", "html"):
            raise UsageError(f"the {role} could be in any of the columns {_listed(best)}; choose with --{role}-column")
        if best:
            roles[role] = best[0]
    return Roles(roles, {name: found for name in columns.keep if (found := _find(name, names))})


def false_addresses(rows: Sequence[Mapping[str, object]]) -> list[str]:
    """The columns that have one of a URL's less certain names, such as Address, and mostly hold something else."""
    found = []
    for name in {name for row in rows for name in row}:
        usual = _usual(name)
        if usual and usual[0] == "url" and usual[1] > 0:
            cells = [cell.strip() for row in rows if isinstance(cell := row.get(name), str) and cell.strip()]
            if 2 * sum(bool(_URL_LIKE.match(cell)) for cell in cells) <= len(cells):
                found.append(name)
    return found


def without_absent(columns: Columns, rows: Sequence[Mapping[str, object]], optional: Collection[str]) -> Columns:
    """Without the roles whose choice is `optional`, and whose column no row has."""
    names = list({name for row in rows for name in row}) if optional else []
    absent = [role for role, name in _given(columns).items() if f"{role}_column" in optional and not _find(name, names)]
    return replace(columns, **dict.fromkeys(absent))  # type: ignore[arg-type]


def check_columns(names: list[str], found: list[Roles], columns: Columns) -> None:
    """Stop if the table lacks a column that was asked for, or has none with words."""
    for role, name in _given(columns).items():
        if not _find(name, names):
            raise UsageError(f"no column {name!r} for --{role}-column; the columns are {_listed(names)}")
    if not any(roles.has_content for roles in found):
        raise UsageError(f"no text, HTML or title column among {_listed(names)}; name one with --text-column")
