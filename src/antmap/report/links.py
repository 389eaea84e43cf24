"""Where a report may link a page to."""

import os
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


def folder_checks(state: State, folder: Path | None) -> list[tuple[str, str, int]]:
    """For each source whose files are linked: its name, the way to it, and a checksum of where that must lead.

    A map can so tell, without a request, that it was moved away from the files. One byte gives no folder's name away.
    """
    checks = []
    for source in state.sources:
        if folder and (way := source.link_from(folder)):
            checksum = 0
            for byte in os.fsencode("/".join(Path(source.folder).as_posix().split("/")[-2:])):
                checksum = (31 * checksum + byte) % 251  # as in web/links.js
            checks.append((source.name, quote(f"{way}/"), checksum))
    return checks
