"""`antmap tabulate`, which reads only the columns that it counts, and so starts at once."""

import json
import shutil
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from antmap.cli import options
from antmap.cli.terminal import plain, say, show, show_table

if TYPE_CHECKING:
    from antmap.report.tabulation import Tabulation

_MOST_GROUPS = 12  # sites or folders; a file or JSON has them all
_LONGEST_NAME = 32  # terminal cells
_LONGEST_LABEL = 24
_PIPE_SIZE = 120, 24
_GAP = 2  # between columns, as `show_table` leaves it


@click.command(cls=options.HeadedCommand)
@options.atlas
@click.option("--by", required=True, metavar="WHAT", help="year, month, site, folder, language, or a kept column.")
@options.as_json
@click.option("-o", "--output", type=click.Path(), metavar="FILE", help="Write .csv, or a chart as .svg, .pdf or .png.")
@click.option("--shares", is_flag=True, help="Chart each topic's share of a group, and not its pages.")
@click.option("--size", metavar="WxH", help="The chart's size: 180x120mm, 7x5in, or 1600x900 pixels.")
@click.option("--overwrite", is_flag=True, help="Replace FILE.")
def tabulate(
    out: str, by: str, as_json: bool, output: str | None, shares: bool, size: str | None, overwrite: bool
) -> None:
    """Count each topic's pages by year, month, site, folder, language or a kept column.

    A page's time is `published`, else `date`. Pages with neither are counted as undated.
    """
    from antmap.report import tabulation
    from antmap.report.groups import groups_by
    from antmap.store.queries import read_columns, read_topics
    from antmap.store.snapshot import Snapshot, atlas_file

    with closing(Snapshot(atlas_file(out))) as snapshot:
        pages = read_columns(snapshot)
        table = tabulation.tabulate(pages, read_topics(snapshot), groups_by(pages, by))
        if table.groups.is_time:
            _say_which_dates(int((pages.published != "").sum()), table)
        elif by.lower() in ("year", "month"):
            say(f"Counting by the kept column {table.groups.heading}; --by antmap_{by.lower()} uses the pages' dates.")
    tabulation.write_tabulation(table, None if output is None else Path(output).expanduser(), overwrite, shares, size)
    if as_json:
        print(json.dumps([asdict(record) for record in table.records()]))
    elif output is None:
        _show(table)
    else:
        show(f"Wrote {output}.")


def _say_which_dates(published: int, table: "Tabulation") -> None:
    """A crawl's dates of capture would otherwise pass for a sudden rise."""
    dated = int(table.groups.sizes[: table.groups.valued].sum())
    if not dated:
        say("No page has a date. For a table, name its column with `antmap cluster --date-column`.")
    elif 0 < published < dated:
        say(f"Dated by `published`: {published:,}. By `date`, the time of capture: {dated - published:,}.")


def _cut(text: str, width: int) -> str:
    from rich.cells import cell_len, set_cell_size

    return text if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"


def _columns(table: "Tabulation") -> Iterator[list[str]]:
    """For each group its label, its pages and their share in each topic, and all its pages. All are equally wide."""
    from rich.cells import cell_len

    for label, counts in zip(table.groups.labels, table.counts.T.tolist(), strict=True):
        total = sum(counts)
        cells = [f"{count:,} {count / total:4.0%}" if count else "-     " for count in counts]
        cells = [_cut(plain(label), _LONGEST_LABEL), *cells, f"{total:,}     "]
        width = max(map(cell_len, cells))
        yield [" " * (width - cell_len(cell)) + cell for cell in cells]


def _show(whole: "Tabulation") -> None:
    """Columns that do not fit the terminal go on in a further table."""
    from rich.cells import cell_len

    table = whole.largest(_MOST_GROUPS)
    rows: list[list[object]] = [[one.topic, _cut(plain(one.name), _LONGEST_NAME), one.pages] for one in table.topics]
    rows = [["Topic", "Name", "Pages"], *rows, ["", "All", len(table.rows)]]
    taken = len("Topic") + max(cell_len(str(row[1])) for row in rows) + len("1,000,000") + 2 * _GAP
    room = shutil.get_terminal_size(_PIPE_SIZE).columns - taken
    blocks: list[list[list[str]]] = [[]]
    for column in _columns(table):
        if blocks[-1] and sum(cell_len(one[0]) + _GAP for one in (*blocks[-1], column)) > room:
            blocks.append([])
        blocks[-1].append(column)
    for block in blocks:
        headings, *lines = ([*row, *cells] for row, *cells in zip(rows, *block, strict=True))
        show_table(list(map(str, headings)), lines)
        show()
    show("Each cell has a topic's pages, and their share of the column.")
    if table.groups is not whole.groups:
        show(f"--json or -o FILE.csv gives all {whole.groups.valued:,} groups.")


COMMANDS = (tabulate,)
