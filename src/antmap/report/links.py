"""Where a report may link a page to."""

from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

from antmap import urls
from antmap.result import PlacedPage, Result


def page_linker(result: Result, folder: Path | None) -> Callable[[PlacedPage], str]:
    """For a report in `folder`: a page's web address, else the relative path to its file, else ""."""
    paths = {source.name: source.path_from(folder) for source in result.sources} if folder else {}

    def link(page: PlacedPage) -> str:
        if urls.is_web(page.url):
            return page.url
        # Quoting also keeps a colon in a name from being read as a scheme.
        return quote(f"{paths[page.source]}/{page.file}") if page.file and paths.get(page.source) else ""

    return link
