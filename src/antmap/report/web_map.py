"""map.html: one file that holds its data, styles and scripts, and makes no request."""

import json
from importlib.resources import files
from pathlib import Path

from antmap.report.layout import Layout
from antmap.result import Result


def write_web_map(result: Result, layout: Layout, path: Path) -> None:
    data = {
        "x": layout.cells[:, 0].tolist(),
        "y": layout.cells[:, 1].tolist(),
        "topic": layout.topics.tolist(),
        "id": [page.id for page in result.pages],
        "title": [page.title or page.excerpt[:80] for page in result.pages],
        "topics": [
            {"name": topic.name, "pages": topic.pages, "colour": colour, "anchor": anchor}
            for topic, colour, anchor in zip(result.topics, layout.colours, layout.anchors.tolist(), strict=False)
        ],
    }
    assets = files("antmap.report") / "web"
    page = (assets / "map.html").read_text("utf-8").replace("/* script */", (assets / "map.js").read_text("utf-8"))
    # With no "<" in it, no page's text can end the script element.
    path.write_text(page.replace("/* data */", json.dumps(data, ensure_ascii=False).replace("<", "\\u003c")), "utf-8")
