"""One file from an atlas: the workbook for people, a figure for a paper, or the exact rows for programs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from antmap.common.errors import UsageError
from antmap.common.progress import Progress
from antmap.common.single_file import write_file
from antmap.report.selection import Selection, select
from antmap.store.state import State

_ROWS = (".jsonl", ".parquet")
_FIGURES = (".svg", ".pdf", ".png")
_WORKBOOK = ".xlsx"


@dataclass(frozen=True, kw_only=True)
class ExportOptions:
    text: bool
    selection: Selection
    colour_by: str | None
    size: str | None


def export(state: State, path: Path, options: ExportOptions, overwrite: bool, progress: Progress) -> int:
    """Returns the number of pages in the file."""
    suffix = path.suffix.lower()
    if suffix not in (_WORKBOOK, *_ROWS, *_FIGURES):
        raise UsageError(f"the name must end in .xlsx, .jsonl, .parquet, .svg, .pdf or .png, unlike {path.name}")
    if suffix not in _ROWS and (options.text or not options.selection.is_everything):
        raise UsageError(f"text and a choice of pages are only for .jsonl and .parquet, unlike {path.name}")
    if suffix not in _FIGURES and (options.colour_by or options.size):
        raise UsageError(f"a colouring and a size are only for .svg, .pdf and .png, unlike {path.name}")

    write: Callable[[Path], None]
    pages = len(state.pages)
    progress("Writing", 0, None)
    if suffix in _ROWS:
        from antmap.report.rows import batches, check_texts, write_jsonl, write_parquet

        rows = select(state, options.selection)
        pages = len(rows)
        if options.text:
            check_texts(state, rows)
        write = partial(
            write_jsonl if suffix == ".jsonl" else write_parquet, batches(state, rows, options.text, progress)
        )
    elif suffix in _FIGURES:
        from antmap.report.paper_figure import write_paper_figure

        write = partial(write_paper_figure, state, colour_by=options.colour_by, size=options.size)
    else:
        from antmap.report.workbook import write_workbook

        write = partial(write_workbook, state, folder=path.parent)
    write_file(path, write, overwrite)
    return pages
