"""map.html: one file that holds its data, styles and scripts, and unless it is served makes no request."""

import base64
import hashlib
import html
import json
import math
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from antmap.records.kept import kept_headings, own_heading
from antmap.records.pages import LATER_COLUMNS, PAGE_COLUMNS, Pages
from antmap.report.colouring import by_change
from antmap.report.colours import PALETTE, RAMP, RAMP_STEPS
from antmap.report.column_order import cell_ranks
from antmap.report.groups import Groups, by_folder, by_time
from antmap.report.heading import atlas_heading
from antmap.report.layout import Layout, lay_out
from antmap.report.links import folder_checks, page_links
from antmap.report.word_index import word_index
from antmap.store.state import State

# In the order in which they need each other. They are modules for the sake of linting, and are joined as they stand.
_SCRIPTS = (
    *("dom", "data", "links", "english", "word-index", "server", "search", "colours", "selections", "camera"),
    *("periods", "address", "land", "wrap", "names", "labels", "csv", "trend", "lists", "tip", "page-details"),
    *("panel", "sidebar", "slider", "pointers", "keys", "frame", "actions", "main"),
)
_EDITING_SCRIPTS = (
    *("edit-patch", "edit-status", "edit-dialogs", "edit-commands", "edit-lasso", "edit-drag", "edit-pointers"),
    "edit-main",
)
_MODULE_SYNTAX = re.compile(r"^import [^;]*;\n|^export ", re.MULTILINE)
_MOST_LINKS = 300_000  # about 4 MB of the file
# The columns of pages.csv that the map holds in a shorter form, or can work out; web/csv.js does that.
_DERIVED_COLUMNS = ("id", "url", "title", "topic", "topic_name", "subtopic", "subtopic_name", "x", "y", "word_count")
CODED_COLUMNS = [name for name in (*PAGE_COLUMNS, *LATER_COLUMNS, "why", "is_pinned") if name not in _DERIVED_COLUMNS]
_UNTITLED_CHARACTERS = 30  # of its excerpt name a page that has no title, where other pages get no excerpt


@dataclass(frozen=True)
class _Tier:
    """What the map carries for each page, so that the file stays small enough to mail or to open."""

    most_pages: float
    excerpt_characters: int
    title_characters: int | None
    has_words_and_similar: bool


_TIERS = (
    _Tier(20_000, 240, None, True),
    _Tier(60_000, 80, 120, True),
    _Tier(250_000, 0, 70, False),
    _Tier(math.inf, 0, 30, False),
)


def tier_of(state: State) -> _Tier:
    return next(tier for tier in _TIERS if len(state.pages) <= tier.most_pages)


def _coded(values: Iterable[Hashable]) -> dict[str, list[Any]]:
    """A column in which few values repeat."""
    numbers: dict[Hashable, int] = defaultdict(count().__next__)
    codes = list(map(numbers.__getitem__, values))
    return {"values": list(numbers), "codes": codes if len(numbers) > 1 else []}


def coded_groups(groups: Groups) -> dict[str, Any]:
    codes = groups.codes.tolist() if len(groups.labels) > 1 else []
    return {"values": groups.labels, "codes": codes, "valued": groups.valued}


def page_groups(pages: Pages) -> dict[str, dict[str, Any]]:
    """Those of `tabulate` that are no column of pages.csv."""
    every = by_time(pages, "year"), by_time(pages, "month"), by_folder(pages)
    return {groups.heading: coded_groups(groups) for groups in every}


def _regions(state: State, layout: Layout) -> list[dict[str, Any]]:
    return [
        {
            "topic": topic.topic,
            "subtopic": topic.subtopic,
            "name": topic.name,
            "pages": topic.pages,
            "keywords": topic.keywords,
            "description": topic.description,
            "colour": colour,
            "anchor": anchor,
        }
        for topic, colour, anchor in zip(state.topics, layout.colours, layout.anchors.round(1).tolist(), strict=True)
    ]


def _excerpts(state: State, tier: _Tier) -> list[str]:
    pages = state.pages
    if tier.excerpt_characters:
        return [text[: tier.excerpt_characters] for text in pages.excerpt]
    if all(pages.title):
        return []
    return [
        "" if title else text[:_UNTITLED_CHARACTERS] for title, text in zip(pages.title, pages.excerpt, strict=True)
    ]


def spelled(pages: Pages, name: str) -> list[str]:
    """One of the `CODED_COLUMNS`, as pages.csv spells it."""
    return list(map("; ".join if name == "flags" else str, pages.values(name, ())))


def _coded_column(pages: Pages, name: str) -> dict[str, list[Any]]:
    """Only the distinct numbers are spelled."""
    column = getattr(pages, name)
    if column.dtype == object:
        return _coded(spelled(pages, name))
    coded = _coded(column.tolist())
    return coded | {"values": list(map(str, coded["values"]))}


def words_and_similar(state: State, pages: Pages) -> dict[str, list[Any]]:
    """For some of the state's pages."""
    if not tier_of(state).has_words_and_similar:
        return {"words": [], "similar": []}
    return {
        "words": list(map(",".join, pages.words)),
        "similar": [list(map(state.row_of, ids)) for ids in pages.similar],
    }


def places(state: State, layout: Layout) -> dict[str, list[Any]]:
    """The regions, and where each page lies."""
    return {
        "regions": _regions(state, layout),
        "origin": (state.pages.cells[0] - layout.cells[0]).tolist(),
        "x": layout.cells[:, 0].tolist(),
        "y": layout.cells[:, 1].tolist(),
        "region": layout.regions.tolist(),
    }


def _kept(state: State, headings: dict[str, str]) -> list[dict[str, Any]]:
    columns = {heading: _coded(cells.get(name, "") for cells in state.pages.kept) for name, heading in headings.items()}
    return [
        {"heading": heading, "ranks": cell_ranks(column["values"]), **column} for heading, column in columns.items()
    ]


def map_data(state: State, layout: Layout, folder: Path | None, served: bool) -> dict[str, Any]:
    pages = state.pages
    edges = state.index.edges
    tier = tier_of(state)
    shown = np.sort(np.random.default_rng(0).permutation(len(edges.origins))[:_MOST_LINKS])
    links = page_links(state, folder)
    headings = kept_headings(pages.kept)
    return {
        "name": atlas_heading(state),
        "served": served,
        "keepsText": state.settings.keep_text,
        "wordIndex": word_index(state) if state.settings.keep_text and not served else None,
        "palette": PALETTE,
        "ramp": RAMP,
        "rampSteps": RAMP_STEPS,
        "groups": page_groups(pages),
        "changes": coded_groups(by_change(state)),
        **places(state, layout),
        "id": pages.id.tolist(),
        "link": [1 if link == id else link for link, id in zip(links, pages.id, strict=True)],
        "unlinkedUrl": {number: url for number, url in enumerate(pages.url) if url and url != links[number]},
        "folders": folder_checks(state, folder),
        "title": [title[: tier.title_characters] for title in pages.title],
        "longestTitle": tier.title_characters,
        "excerpt": _excerpts(state, tier),
        "length": pages.word_count.tolist(),
        **words_and_similar(state, pages),
        "links": [edges.origins[shown].tolist(), edges.targets[shown].tolist()],
        "columns": {name: _coded_column(pages, name) for name in CODED_COLUMNS},
        "firstColumns": PAGE_COLUMNS,
        "laterColumns": [[own_heading(name, headings), name] for name in (*LATER_COLUMNS, "revision")],
        "revision": state.revision,
        "kept": _kept(state, headings),
    }


@cache
def _template(served: bool, is_editable: bool) -> tuple[str, str]:
    """The page before its data, and after."""
    assets = files("antmap.report") / "web"
    scripts = (*_SCRIPTS, *_EDITING_SCRIPTS) if is_editable else _SCRIPTS
    script = "".join(_MODULE_SYNTAX.sub("", (assets / f"{name}.js").read_text("utf-8")) for name in scripts)
    sheets = ("map.css", "edit.css") if is_editable else ("map.css",)
    style = "".join((assets / name).read_text("utf-8") for name in sheets)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    page = (assets / "map.html").read_text("utf-8").replace("SCRIPT_HASH", digest)
    page = page.replace("CONNECT_SOURCE", "self" if served else "none")
    page = page.replace("/* style */", style).replace("/* script */", script)
    before, _, after = page.partition("/* data */")
    return before, after


def web_map(state: State, layout: Layout, folder: Path | None = None, *, served: bool = False) -> str:
    """The page. With the `folder` that it will lie in, it also links to the pile's own files.

    A `served` map asks the routes `search` and `text` beside its own address, and so holds no word index.
    """
    return map_page(map_data(state, layout, folder, served))


def map_page(data: dict[str, Any]) -> str:
    """Data with the key `editing` get the scripts that edit."""
    return "".join(map_pieces(data))


def map_pieces(data: dict[str, Any]) -> Iterator[str]:
    """The `map_page`, so that it need not be in memory all at once."""
    before, after = _template(data["served"], "editing" in data)
    yield before
    for place, (key, value) in enumerate(data.items()):
        yield f'{"," if place else "{"}"{key}":'
        # With no "<" in it, no page's text can end the script element or open a comment there.
        yield json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    yield "}" + after


def notebook_frame(state: State) -> str:
    allowed = "allow-scripts allow-downloads allow-popups allow-popups-to-escape-sandbox"
    page = html.escape(web_map(state, lay_out(state)))
    style = "width: 100%; height: 640px; border: 0"
    return f'<iframe title="antmap" sandbox="{allowed}" style="{style}" srcdoc="{page}"></iframe>'
