"""map.html: one file that holds its data, styles and scripts, and makes no request."""

import base64
import hashlib
import html
import json
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from antmap.report.layout import PALETTE, Layout, lay_out
from antmap.report.links import page_linker
from antmap.report.tables import kept_columns
from antmap.result import Result

# In the order in which they need each other. They are modules for the sake of linting, and are joined as they stand.
_SCRIPTS = ("dom", "data", "colours", "camera", "land", "labels", "csv", "panel", "sidebar", "controls", "main")
_MODULE_SYNTAX = re.compile(r"^import [^;]*;\n|^export ", re.MULTILINE)
# Up to so many pages: the characters of each excerpt and title, and whether words and similar pages are carried.
_DETAIL = ((20_000, 240, 500, True), (60_000, 80, 120, True), (250_000, 0, 70, False), (float("inf"), 0, 30, False))
_MOST_LINKS = 300_000


def _coded(values: Iterable[str]) -> dict[str, list[Any]]:
    """A column in which few values repeat."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    codes = list(map(numbers.__getitem__, values))
    return {"values": list(numbers), "codes": codes if len(numbers) > 1 else []}


def _data(result: Result, layout: Layout, folder: Path | None) -> dict[str, Any]:
    pages, link, edges = result.pages, page_linker(result, folder), result.contents.edges
    excerpt, title, has_detail = next(detail for most, *detail in _DETAIL if len(pages) <= most)
    numbers = {page.id: number for number, page in enumerate(pages)}
    shown = np.sort(np.random.default_rng(0).permutation(len(edges.origins))[:_MOST_LINKS])
    return {
        "name": ", ".join(source.name for source in result.sources[:3]),
        "palette": PALETTE,
        "regions": [
            {
                "topic": t.topic,
                "subtopic": t.subtopic,
                "name": t.name,
                "pages": t.pages,
                "keywords": t.keywords,
                "colour": colour,
                "anchor": anchor,
            }
            for t, colour, anchor in zip(result.topics, layout.colours, layout.anchors.round(1).tolist(), strict=True)
        ],
        "x": layout.cells[:, 0].tolist(),
        "y": layout.cells[:, 1].tolist(),
        "region": layout.regions.tolist(),
        "id": [page.id for page in pages],
        "link": [1 if href == page.id else href for page in pages for href in [link(page)]],
        "title": [(page.title or ("" if excerpt else page.excerpt))[: int(title)] for page in pages],
        "excerpt": [page.excerpt[: int(excerpt)] for page in pages] if excerpt else [],
        "confidence": [round(100 * page.confidence) for page in pages],
        "length": [page.word_count for page in pages],
        "words": [",".join(page.words) for page in pages] if has_detail else [],
        "similar": [[numbers[id] for id in page.similar] for page in pages] if has_detail else [],
        "original": {number: numbers[page.duplicate_of] for number, page in enumerate(pages) if page.duplicate_of},
        "links": [edges.origins[shown].tolist(), edges.targets[shown].tolist()],
        "flags": _coded("; ".join(page.flags) for page in pages),
        "fits": _coded(page.fits_section for page in pages),
        "language": _coded(page.language for page in pages),
        "date": _coded(page.date[:10] for page in pages),
        "source": _coded(page.source for page in pages),
        "kept": [
            [heading, _coded(page.kept.get(name, "") for page in pages)]
            for name, heading in kept_columns(result).items()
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


def web_map(result: Result, layout: Layout, folder: Path | None = None) -> str:
    """The page. With the `folder` that it will lie in, it also links to the pile's own files."""
    data = json.dumps(_data(result, layout, folder), ensure_ascii=False, separators=(",", ":"))
    # With no "<" in it, no page's text can end the script element or open a comment there.
    return data.replace("<", "\\u003c").join(_template())


def notebook_frame(result: Result) -> str:
    allowed = "allow-scripts allow-downloads allow-popups allow-popups-to-escape-sandbox"
    page = html.escape(web_map(result, lay_out(result)))
    style = "width: 100%; height: 640px; border: 0"
    return f'<iframe title="antmap" sandbox="{allowed}" style="{style}" srcdoc="{page}"></iframe>'
