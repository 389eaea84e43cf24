"""map.html: one file that holds its data, styles and scripts, and makes no request."""

import base64
import hashlib
import html
import json
import math
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from antmap.records.kept import kept_headings
from antmap.report.colours import PALETTE
from antmap.report.layout import Layout, lay_out
from antmap.report.links import page_links
from antmap.store.state import State

# In the order in which they need each other. They are modules for the sake of linting, and are joined as they stand.
_SCRIPTS = ("dom", "data", "colours", "camera", "land", "labels", "csv", "panel", "sidebar", "controls", "main")
_MODULE_SYNTAX = re.compile(r"^import [^;]*;\n|^export ", re.MULTILINE)
_MOST_LINKS = 300_000  # about 4 MB of the file


@dataclass(frozen=True)
class _Tier:
    """What the map carries for each page, so that the file stays small enough to mail or to open."""

    most_pages: float
    excerpt_characters: int
    title_characters: int
    has_words_and_similar: bool


_TIERS = (
    _Tier(20_000, 240, 500, True),
    _Tier(60_000, 80, 120, True),
    _Tier(250_000, 0, 70, False),
    _Tier(math.inf, 0, 30, False),
)


def _coded(values: Iterable[str]) -> dict[str, list[Any]]:
    """A column in which few values repeat."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    codes = list(map(numbers.__getitem__, values))
    return {"values": list(numbers), "codes": codes if len(numbers) > 1 else []}


def _regions(state: State, layout: Layout) -> list[dict[str, Any]]:
    return [
        {
            "topic": topic.topic,
            "subtopic": topic.subtopic,
            "name": topic.name,
            "pages": topic.pages,
            "keywords": topic.keywords,
            "colour": colour,
            "anchor": anchor,
        }
        for topic, colour, anchor in zip(state.topics, layout.colours, layout.anchors.round(1).tolist(), strict=True)
    ]


def _data(state: State, layout: Layout, folder: Path | None, served: bool) -> dict[str, Any]:
    pages = state.pages
    edges = state.index.edges
    tier = next(tier for tier in _TIERS if len(pages) <= tier.most_pages)
    titles = pages.title if tier.excerpt_characters else np.where(pages.title == "", pages.excerpt, pages.title)
    numbers = {id: number for number, id in enumerate(pages.id)}
    shown = np.sort(np.random.default_rng(0).permutation(len(edges.origins))[:_MOST_LINKS])
    return {
        "name": ", ".join(source.name for source in state.sources[:3]),
        "served": served,
        "palette": PALETTE,
        "regions": _regions(state, layout),
        "x": layout.cells[:, 0].tolist(),
        "y": layout.cells[:, 1].tolist(),
        "region": layout.regions.tolist(),
        "id": pages.id.tolist(),
        "link": [1 if link == id else link for link, id in zip(page_links(state, folder), pages.id, strict=True)],
        "title": [title[: tier.title_characters] for title in titles],
        "excerpt": [text[: tier.excerpt_characters] for text in pages.excerpt] if tier.excerpt_characters else [],
        "confidence": np.rint(100 * pages.confidence).astype(int).tolist(),
        "length": pages.word_count.tolist(),
        "words": list(map(",".join, pages.words)) if tier.has_words_and_similar else [],
        "similar": [[numbers[id] for id in ids] for ids in pages.similar] if tier.has_words_and_similar else [],
        "original": {number: numbers[id] for number, id in enumerate(pages.duplicate_of) if id},
        "links": [edges.origins[shown].tolist(), edges.targets[shown].tolist()],
        "flags": _coded(map("; ".join, pages.flags)),
        "fits": _coded(pages.fits_section),
        "language": _coded(pages.language),
        "date": _coded(date[:10] for date in pages.date),
        "source": _coded(pages.source),
        "kept": [
            [heading, _coded(cells.get(name, "") for cells in pages.kept)]
            for name, heading in kept_headings(pages.kept).items()
        ],
    }


@cache
def _template() -> tuple[str, str]:
    """The page before its data, and after."""
    assets = files("antmap.report") / "web"
    script = "".join(_MODULE_SYNTAX.sub("", (assets / f"{name}.js").read_text("utf-8")) for name in _SCRIPTS)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    page = (assets / "map.html").read_text("utf-8").replace("SCRIPT_HASH", digest)
    page = page.replace("/* style */", (assets / "map.css").read_text("utf-8")).replace("/* script */", script)
    before, _, after = page.partition("/* data */")
    return before, after


def web_map(state: State, layout: Layout, folder: Path | None = None, *, served: bool = False) -> str:
    """The page. With the `folder` that it will lie in, it also links to the pile's own files."""
    data = json.dumps(_data(state, layout, folder, served), ensure_ascii=False, separators=(",", ":"))
    # With no "<" in it, no page's text can end the script element or open a comment there.
    return data.replace("<", "\\u003c").join(_template())


def notebook_frame(state: State) -> str:
    allowed = "allow-scripts allow-downloads allow-popups allow-popups-to-escape-sandbox"
    page = html.escape(web_map(state, lay_out(state)))
    style = "width: 100%; height: 640px; border: 0"
    return f'<iframe title="antmap" sandbox="{allowed}" style="{style}" srcdoc="{page}"></iframe>'
