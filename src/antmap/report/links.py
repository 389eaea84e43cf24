"""Where a report may link a page to."""

from pathlib import Path
from urllib.parse import quote

from antmap.common import urls
from antmap.store.state import State


def page_links(state: State, folder: Path | None) -> list[str]:
    """For a report in `folder`: each page's web address, else the relative path to its file, else ""."""
    paths = {source.name: source.link_from(folder) for source in state.sources} if folder else {}

    def link(url: str, source: str, file: str) -> str:
        if urls.is_web(url):
            return url
        # Quoting also keeps a colon in a name from being read as a scheme.
        return quote(f"{paths[source]}/{file}") if file and paths.get(source) else ""

    return list(map(link, state.pages.url, state.pages.source, state.pages.file))
