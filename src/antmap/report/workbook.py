"""The audit workbook. Every text is written as text, and what Excel cannot hold is said in the summary."""

import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import xlsxwriter

from antmap.audit.findings import Findings
from antmap.audit.flags import DUPLICATE, FLAGS
from antmap.common import urls
from antmap.records.findings import Suggestion
from antmap.records.kept import revision_heading
from antmap.records.pages import PlacedPage
from antmap.records.topics import Topic
from antmap.report.audit_sheets import finding_counts, finding_tables
from antmap.report.links import page_links
from antmap.report.tables import TOPIC_COLUMNS, page_sheet
from antmap.report.tabulation import count_sheets
from antmap.store.state import State

# Excel's limits: the rows below a heading, the links in a sheet, and the lengths of a cell and of a link.
MOST_ROWS = 1_048_575
MOST_LINKS = 65_000
_MOST_CHARACTERS = 32_767
_LONGEST_LINK = 2000
_WIDEST_COLUMN = 60  # characters; a few such columns fill a screen
_TOPIC_COLUMNS = (*TOPIC_COLUMNS, "orphans", "links_inside", "links_outside")
_NAMES_SHEET = "Topic names"  # hidden; a drop-down that holds its own list is limited to 255 characters


@dataclass(frozen=True)
class _Link:
    text: str
    target: str


class _Writer:
    def __init__(self, book: Any, topic_names: Sequence[str]) -> None:
        self._book = book
        self._topic_names = topic_names
        self._heading = book.add_format({"bold": True, "font_color": "#ffffff", "bg_color": "#33475b"})
        self._share = book.add_format({"num_format": "0.00"})
        self.shortfalls: Counter[str] = Counter()

    def table(self, name: str, headings: Sequence[str], rows: Iterable[Sequence[object]], sheet: Any = None) -> None:
        """Rows past Excel's limit go on in further sheets."""
        remaining = iter(rows)
        for part in count(1):
            some = list(islice(remaining, MOST_ROWS))
            if part > 1 and not some:
                return
            if part > 1:
                self.shortfalls[f"Further sheets of {name}, since a sheet holds at most {MOST_ROWS:,} rows"] += 1
            self._fill(
                sheet if sheet and part == 1 else self._book.add_worksheet(name + f" {part}" * (part > 1)),
                headings,
                some,
            )

    def end(self) -> None:
        """Add the sheet from which the drop-downs take the topics' names."""
        sheet = self._book.add_worksheet(_NAMES_SHEET)
        self._fill(sheet, ["name"], [[name] for name in self._topic_names])
        sheet.hide()

    def _fill(self, sheet: Any, headings: Sequence[str], rows: list[Sequence[object]]) -> None:
        for column, heading in enumerate(headings):
            lengths = sorted(len(str(getattr(row[column], "text", row[column]) or "")) for row in rows[:500])
            width = max(len(heading) + 4, lengths[len(lengths) * 9 // 10] + 2 if lengths else 0)
            sheet.set_column(column, column, min(width, _WIDEST_COLUMN))
            sheet.write_string(0, column, heading, self._heading)
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, len(rows), len(headings) - 1)
        if rows and "topic_name" in headings:
            column = headings.index("topic_name")
            names = f"='{_NAMES_SHEET}'!$A$2:$A${len(self._topic_names) + 1}"
            # Any other name may be typed, and makes a new topic.
            sheet.data_validation(
                1, column, len(rows), column, {"validate": "list", "source": names, "show_error": False}
            )
        links = count(1)
        for number, row in enumerate(rows, 1):
            for column, value in enumerate(row):
                self._cell(sheet, number, column, value, links)

    def _cell(self, sheet: Any, row: int, column: int, value: object, links: Iterator[int]) -> None:
        style = None
        if isinstance(value, _Link):
            if value.target and (len(value.target) > _LONGEST_LINK or next(links) > MOST_LINKS):
                self.shortfalls[
                    "Addresses that are plain text, past Excel's limits on the number or length of links"
                ] += 1
            elif value.target:
                style = self._book.get_default_url_format()
                sheet.write_url(
                    row, column, value.target if urls.is_web(value.target) else f"external:{unquote(value.target)}"
                )
            value = value.text
        if isinstance(value, int | float):
            sheet.write_number(row, column, value, self._share if isinstance(value, float) else None)
        elif text := "; ".join(value) if isinstance(value, list) else str(value or ""):
            if len(text.encode("utf-16-le")) > 2 * _MOST_CHARACTERS:
                self.shortfalls["Cells past Excel's limit, ended with [cut]; .jsonl has them whole"] += 1
                text = text.encode("utf-16-le")[: 2 * _MOST_CHARACTERS - 10].decode("utf-16-le", "ignore") + "[cut]"
            # XlsxWriter takes a string of this shape for markup of its own.
            sheet.write_string(
                row, column, f"{text} " if text.startswith("<r>") and text.endswith("</r>") else text, style
            )


def _topic_row(topic: Topic) -> tuple[object, ...]:
    links = topic.links_inside + topic.links_outside
    return *(getattr(topic, name) for name in _TOPIC_COLUMNS), topic.links_inside / links if links else None


def _review_cells(page: PlacedPage, suggestion: Suggestion, revision: int) -> tuple[object, ...]:
    facts = page.topic_name, page.confidence, page.word_count, revision
    return page.flags, suggestion.why, *facts, suggestion.action, suggestion.target, suggestion.sureness


def write_workbook(state: State, path: Path, folder: Path) -> None:
    """`folder` is where the file will lie, from which it links to the pile's own files."""
    links = dict(zip(state.pages.id, page_links(state, folder), strict=True))
    pages = state.pages.as_given().records(state.topics)
    by_id = {page.id: page for page in pages}
    findings = Findings(state)

    def named(id: str) -> tuple[_Link, str]:
        page = by_id.get(id) or PlacedPage(id)  # it may be gone
        return _Link(id, links.get(id, "")), page.title or page.excerpt[:80]

    # In memory, so that a full disk is one plain error, and leaves no half-closed archive behind.
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        book.set_properties({"author": "antmap", "title": "Content audit"})
        writer = _Writer(book, [topic.name for topic in (*state.main_topics, *state.gaps)])
        summary = book.add_worksheet("Summary")
        topic_rows = ((*_topic_row(topic), topic.description, state.revision) for topic in state.topics)
        writer.table("Topics", (*_TOPIC_COLUMNS, "share_inside", "description", "revision"), topic_rows)
        table = page_sheet(state, ("links_in", "links_out", "excerpt"))
        table["id"] = [_Link(id, links[id]) for id in table["id"]]
        writer.table("Pages", list(table), zip(*table.values(), strict=True))
        copies = sorted(
            (page for page in pages if page.duplicate_of),
            key=lambda page: (DUPLICATE not in page.flags, page.duplicate_of),
        )
        copy_rows = ((*named(page.id), page.flags[0], *named(page.duplicate_of)) for page in copies)
        writer.table("Duplicates", ("id", "title", "kind", "duplicate_of", "its_title"), copy_rows)
        review_rows = (
            (*named(one.page), *_review_cells(by_id[one.page], one, state.revision)) for one in findings.to_review
        )
        review_headings = "id", "title", "flags", "why", "topic_name", "confidence", "word_count"
        action_headings = "action", "target", "sureness"
        writer.table("To review", (*review_headings, revision_heading(state.pages.kept), *action_headings), review_rows)
        pairs = ((*named(s.page), *named(s.other), s.similarity) for s in state.link_suggestions)
        writer.table("Link suggestions", ("id", "title", "could_link_with", "its_title", "similarity"), pairs)
        writer.table(
            "Skipped", ("id", "reason", "source"), ((skip.id, skip.reason, skip.source) for skip in state.skipped)
        )
        for name, headings, rows in chain(finding_tables(findings, named), count_sheets(state.pages, state.topics)):
            writer.table(name, headings, rows)
        writer.table("Summary", ("What", "How many"), [*_summary(state, findings), *writer.shortfalls.items()], summary)
        summary.set_column(0, 0, 90)
        writer.end()
    path.write_bytes(data.getbuffer())


def _summary(state: State, findings: Findings) -> Iterator[tuple[str, object]]:
    yield f"Pages of {', '.join(source.name for source in state.sources[:10])}", len(state.pages)
    yield "Topics", len(state.main_topics)
    yield "Subtopics", len(state.topics) - len(state.main_topics)
    flags = Counter(flag for flags in state.pages.flags for flag in flags)
    for flag in FLAGS:
        yield f"Pages flagged {flag}", flags[flag]
    yield "Pages to review", len(findings.to_review)
    yield "Links between pages", int(state.pages.links_out.sum())
    yield "Pages to which no other links", sum(topic.orphans for topic in state.main_topics)
    yield "Pairs of similar pages that do not link to each other", len(state.link_suggestions)
    yield "Documents skipped", len(state.skipped)
    yield from finding_counts(findings)
    yield from ((f"Not pages: {kind}", number) for kind, number in state.non_pages.items())
    yield from ((note, None) for note in state.all_notes)
