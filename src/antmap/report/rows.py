"""The exact rows of some pages, for programs. They come in batches, so that the texts are never all in memory."""

import json
import warnings
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

from antmap.common.arrays import Ints
from antmap.common.errors import AntmapWarning, UsageError
from antmap.common.extras import require
from antmap.common.progress import Progress
from antmap.records.kept import kept_headings, own_heading
from antmap.records.texts import how_to_get_text
from antmap.report.tables import page_table
from antmap.store.state import State

Batch: TypeAlias = dict[str, list[Any]]

_MORE_COLUMNS = ("excerpt", "words", "similar", "links_in", "links_out", "fits_section", "why", "flag_strength")
# A batch is also a row group of Parquet, which its readers load whole.
_MOST_ROWS = 5000
_MOST_CHARACTERS = 10_000_000


def check_texts(state: State, rows: Ints) -> None:
    lacking = int((~state.pages.has_text[rows]).sum())
    advice = how_to_get_text(state.settings.keep_text)
    if lacking == len(rows):
        raise UsageError(f"the atlas does not keep the text of these pages; {advice}")
    if lacking:
        message = f"{lacking:,} of these pages have no stored text, and get null; {advice}"
        warnings.warn(message, AntmapWarning, stacklevel=4)


def batches(state: State, rows: Ints, with_text: bool, progress: Progress) -> Iterator[Batch]:
    headings = kept_headings(state.pages.kept)
    done = 0
    while done < len(rows):
        progress("Writing", done, len(rows))
        some = rows[done : done + _MOST_ROWS]
        texts = _texts(state, some) if with_text else []
        some = some[: len(texts)] if with_text else some
        table = page_table(state, _MORE_COLUMNS, some, headings)
        yield table | {own_heading("text", headings): texts} if with_text else table
        done += len(some)
    progress("Writing", done, len(rows))


def _texts(state: State, rows: Ints) -> list[str | None]:
    """Of as many of the first rows as fit in a batch."""
    texts: list[str | None] = []
    characters = 0
    for key, has_text in zip(state.pages.key[rows].tolist(), state.pages.has_text[rows].tolist(), strict=True):
        texts.append(state.texts.read(key) if has_text else None)
        characters += len(texts[-1] or "")
        if characters >= _MOST_CHARACTERS:
            break
    return texts


def write_jsonl(tables: Iterable[Batch], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        for table in tables:
            for row in zip(*table.values(), strict=True):
                file.write(_as_one_line(json.dumps(dict(zip(table, row, strict=True)), ensure_ascii=False)) + "\n")


def _as_one_line(row: str) -> str:
    """JSON allows these in a string, but Python's `splitlines` and some other readers end a line at them."""
    if row.isascii():
        return row
    return row.replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")


def write_parquet(tables: Iterator[Batch], path: Path) -> None:
    arrow, parquet = (require(module, "parquet", "writing Parquet") for module in ("pyarrow", "pyarrow.parquet"))
    first = next(tables)

    def type_of(name: str) -> Any:
        """A column that starts with empty cells would have no type."""
        found = arrow.array(first[name][:1]).type
        if found == arrow.null():
            return arrow.int64() if name == "subtopic" else arrow.string()
        return arrow.list_(arrow.string()) if arrow.types.is_list(found) else found

    schema = arrow.schema((name, type_of(name)) for name in first)
    with parquet.ParquetWriter(path, schema) as writer:
        for table in chain([first], tables):
            writer.write_table(arrow.Table.from_pydict(table, schema))
