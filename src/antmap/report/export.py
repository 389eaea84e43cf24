"""One file from an atlas: the workbook for people, or the exact rows for programs."""

import json
from pathlib import Path

from antmap.common.errors import UsageError
from antmap.common.extras import require
from antmap.common.single_file import write_file
from antmap.report.tables import page_table
from antmap.store.state import State

_MORE_COLUMNS = ("excerpt", "words", "similar", "links_in", "links_out", "fits_section", "why", "flag_strength")


def _write_jsonl(state: State, path: Path) -> None:
    table = page_table(state, _MORE_COLUMNS)
    with path.open("w", encoding="utf-8", newline="") as file:
        for row in zip(*table.values(), strict=True):
            file.write(json.dumps(dict(zip(table, row, strict=True)), ensure_ascii=False) + "\n")


def _write_parquet(state: State, path: Path) -> None:
    arrow, parquet = (require(module, "parquet", "writing Parquet") for module in ("pyarrow", "pyarrow.parquet"))
    table = arrow.Table.from_pydict(page_table(state, _MORE_COLUMNS))
    # Columns that happen to be empty would otherwise have no type.
    types = {arrow.null(): arrow.int64(), arrow.list_(arrow.null()): arrow.list_(arrow.string())}
    schema = arrow.schema((column.name, types.get(column.type, column.type)) for column in table.schema)
    parquet.write_table(table.cast(schema), path)


def export(state: State, path: Path, overwrite: bool) -> None:
    def write_audit(state: State, scratch: Path) -> None:
        from antmap.report.workbook import write_workbook

        write_workbook(state, scratch, path.parent)

    write = {".xlsx": write_audit, ".jsonl": _write_jsonl, ".parquet": _write_parquet}.get(path.suffix.lower())
    if not write:
        raise UsageError(f"the name must end in .xlsx, .jsonl or .parquet, unlike {path.name}")
    write_file(path, lambda scratch: write(state, scratch), overwrite)
