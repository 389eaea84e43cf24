"""One file from an atlas: the workbook for people, or the exact rows for programs."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from antmap.errors import UsageError
from antmap.extras import require
from antmap.report.tables import page_table
from antmap.result import Result
from antmap.store.single import write_file

_MORE_COLUMNS = ("excerpt", "words", "similar", "links_in", "links_out", "fits_section")


def _rows(result: Result) -> Iterator[dict[str, Any]]:
    headings, rows = page_table(result)
    for page, row in zip(result.pages_as_given(), rows, strict=True):
        yield dict(zip(headings, row, strict=True)) | {name: getattr(page, name) for name in _MORE_COLUMNS}


def _write_jsonl(result: Result, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in _rows(result))


def _write_parquet(result: Result, path: Path) -> None:
    arrow, parquet = (require(module, "parquet", "writing Parquet") for module in ("pyarrow", "pyarrow.parquet"))
    table = arrow.Table.from_pylist(list(_rows(result)))
    # Columns that happen to be empty would otherwise have no type.
    types = {"subtopic": arrow.int64(), **dict.fromkeys(("flags", "words", "similar"), arrow.list_(arrow.string()))}
    parquet.write_table(table.cast(arrow.schema((f.name, types.get(f.name, f.type)) for f in table.schema)), path)


def export(result: Result, path: Path, overwrite: bool) -> None:
    def write_audit(result: Result, scratch: Path) -> None:
        from antmap.report.workbook import write_workbook

        write_workbook(result, scratch, path.parent)

    write = {".xlsx": write_audit, ".jsonl": _write_jsonl, ".parquet": _write_parquet}.get(path.suffix.lower())
    if not write:
        raise UsageError(f"the name must end in .xlsx, .jsonl or .parquet, unlike {path.name}")
    write_file(path, lambda scratch: write(result, scratch), overwrite)
