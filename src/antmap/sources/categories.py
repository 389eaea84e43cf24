"""Categories from a file, or from Python."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from w3lib.encoding import html_to_unicode

from antmap.common.errors import AntmapError, UsageError
from antmap.common.wording import first_few
from antmap.records.categories import Category
from antmap.records.topics import name_key
from antmap.sources.column_names import fold
from antmap.sources.tables.small import read_small_table

Categories: TypeAlias = str | os.PathLike[str] | Iterable[Category | str | Mapping[str, Any]] | Mapping[str, Any]

MOST_CATEGORIES = 1000  # each has a score for every page
_HEADINGS = {
    "name": ("name", "category", "topic", "label"),
    "description": ("description",),
    "examples": ("examples", "example"),
}
_BETWEEN_EXAMPLES = re.compile(r";\s+|;$|[\r\n]+")  # a semicolon without a space may be part of a URL


def as_categories(given: Categories) -> list[Category]:
    """From a file; from names, dicts or `Category` objects; or from a mapping of names to descriptions or examples."""
    if isinstance(given, str | os.PathLike):
        return _read(Path(given).expanduser())
    if isinstance(given, Mapping):
        given = [
            {"name": name, "description" if isinstance(more, str) else "examples": more} for name, more in given.items()
        ]
    return _checked([_category(one) for one in given])


def _category(given: Category | str | Mapping[str, Any]) -> Category:
    if isinstance(given, Category):
        return given
    if isinstance(given, str):
        return Category(given)
    if not isinstance(given, Mapping) or not {"name"} <= given.keys() <= _HEADINGS.keys():
        raise UsageError(f"a category is a name, or has the keys name, description and examples; not {given!r}")
    examples = given.get("examples") or ()
    if isinstance(examples, str):
        examples = [id.strip() for id in _BETWEEN_EXAMPLES.split(examples) if id.strip()]
    return Category(str(given["name"]), given.get("description") or "", examples)


def _checked(categories: list[Category]) -> list[Category]:
    if len(categories) > MOST_CATEGORIES:
        raise UsageError(f"there are {len(categories):,} categories, and the limit is {MOST_CATEGORIES:,}")
    uses = Counter(name_key(category.name) for category in categories)
    if twice := [category.name for category in categories if uses[name_key(category.name)] > 1]:
        raise UsageError(f"two categories are named {twice[0]!r}")
    return categories


def _read(path: Path) -> list[Category]:
    if not path.is_file():
        raise UsageError(f"no such file: {path}")
    try:
        categories = _checked(_read_list(path) or _read_table(path))
    except AntmapError as error:
        raise UsageError(f"{path}: {error}") from None
    if not categories:
        raise UsageError(f"{path} has no categories")
    return categories


def _read_list(path: Path) -> list[Category]:
    """A text file with a name on each line; none if it is a table, which starts with a header."""
    if path.suffix.lower() != ".txt":
        return []
    lines = [line for line in html_to_unicode(None, path.read_bytes())[1].splitlines() if line.strip(" \t\0\x1a")]
    is_table = lines and any(fold(cell) in _HEADINGS["name"] for cell in re.split("[,;\t]", lines[0]))
    return [] if is_table else list(map(Category, lines))


def _read_table(path: Path) -> list[Category]:
    categories = []
    for row in read_small_table(path, [heading for headings in _HEADINGS.values() for heading in headings]):
        cells = {fold(heading): cell for heading, cell in row.items()}
        known = {
            field: next(cells[heading] for heading in headings if heading in cells)
            for field, headings in _HEADINGS.items()
            if not cells.keys().isdisjoint(headings)
        }
        if "name" not in known:
            raise UsageError(f"no column 'name' among {first_few([repr(heading) for heading in row])}")
        if known["name"].strip():
            categories.append(_category(known))
        elif filled := [cell for cell in known.values() if cell.strip()]:
            raise UsageError(f"the row with {filled[0][:60]!r} has no name")
    return categories
